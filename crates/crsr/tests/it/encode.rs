//! `crsr encode`.

use crate::sandbox::Sandbox;

#[test]
fn each_spelling_has_a_line_and_each_bit_a_meaning() {
    let ran = Sandbox::with(&["policies/univ.xml"]).crsr("encode policies/univ.xml").exits(0);
    assert!(ran.stdout.starts_with("0111110111\n1111110111\n\n"));
    ran.prints("3    1    match      Rule 1: subject.role = \"Faculty\"  (policies/univ.xml:9:11)");
}

#[test]
fn json_gives_the_bits_or_the_statistics() {
    let sandbox = Sandbox::with(&["policies/univ.xml"]);
    let bits = sandbox.crsr("encode policies/univ.xml --format json").exits(0).json();
    assert!(bits["bits"][0]["value"].is_null() && bits["bits"][6]["value"] == 0);
    let stats = sandbox.crsr("encode policies/univ.xml --stats --format json").exits(0).json();
    assert!(stats["stats"]["rules"] == 2 && stats["stats"]["bits"] == 10);
    sandbox.crsr("encode policies/univ.xml --stats").exits(0).prints("actions          2");
}
