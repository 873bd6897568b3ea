//! The domain file.

use crsr_solve::Domain;
use crsr_testkit::sketch::{policy, rules};
use crsr_xacml::suite::Vocabulary;
use crsr_xacml::{Result, Source};

use crate::witnesses::clinic;

const DOMAIN: &str = r#"
required = ["role"]
single = ["amount"]

[values]
subject.role = ["Nurse", "Clerk", "Auditor"]
amount = [5, "500"]

[[exclude]]
role = "Nurse"
verb = "pay"

[[exclude]]
role = ["Clerk", "Auditor"]
"#;

fn read(bytes: &[u8]) -> Result<Domain> {
    Domain::from_source(&Source::decode("domain.toml", bytes)?, &[&clinic()])
}

#[test]
fn a_domain_admits_just_the_requests_that_keep_to_every_line_however_the_file_was_saved() {
    let utf16: Vec<u8> = format!("\u{feff}{DOMAIN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let vocabulary = Vocabulary::new(&clinic());
    for bytes in [DOMAIN.as_bytes(), format!("\u{feff}{}", DOMAIN.replace('\n', "\r\n")).as_bytes(), &utf16] {
        let domain = read(bytes).unwrap();
        for (role, verb, amount, is_admitted) in [
            ("Nurse", "read", "", true),
            (r#"["Nurse","Clerk"]"#, "anything", "500", true),
            ("", "read", "", false),
            ("Doctor", "read", "", false),
            (r#"["Nurse","Doctor"]"#, "read", "", false),
            ("Clerk", "pay", "6", false),
            ("Clerk", "pay", "[5,5]", false),
            ("Nurse", r#"["read","pay"]"#, "", false),
            (r#"["Auditor","Clerk"]"#, "", "", false),
        ] {
            let request = vocabulary.request([("role", role), ("verb", verb), ("amount", amount)]).unwrap();
            assert_eq!(domain.admits(&request), is_admitted, "{role} {verb} {amount}");
        }
    }
}

#[test]
fn a_file_with_nothing_in_it_assumes_nothing() {
    assert!(read(b"# nothing yet\n").unwrap().is_empty() && !read(DOMAIN.as_bytes()).unwrap().is_empty());
}

#[test]
fn a_mistake_is_reported_with_its_line_and_a_remedy() {
    for (text, line, remedy) in [
        ("\nrequird = [\"role\"]", 2, "did you mean required?"),
        ("single = [\n\"rolle\"]", 2, "did you mean role?"),
        ("single = [role]", 1, "TOML"),
        ("required = true", 1, "write a list"),
        ("[values]\namount = [\"many\"]", 2, "42"),
        ("[values]\nrole = [\"nurse\"]", 2, "list both"),
        ("[values]\nrole = []", 2, "at least one"),
        ("[values]\nrole = [\"a\"]\nsingle = [\"role\"]", 3, "above the first heading"),
        ("\n[[exclude]]", 2, "never occur together"),
        ("required = [\"role\"]\n[values]\nrole = [\"a\"]\n[[exclude]]\nrole = \"a\"", 1, "no value left"),
    ] {
        let error = read(text.as_bytes()).unwrap_err();
        assert!(
            error.place().unwrap().line == line && error.help().unwrap().contains(remedy),
            "{text}: {error}"
        );
    }
}

#[test]
fn a_required_name_may_come_from_any_one_of_its_issuers() {
    let issued = |issuer| {
        rules(&[&format!("{issuer} Permit role=a")])
            .replace("AttributeId", &format!("Issuer='{issuer}' AttributeId"))
    };
    let policy = policy("first-applicable", &(issued("HR") + &issued("IT")));
    let read = |text: &str| Domain::from_source(&Source::new("domain.toml", text), &[&policy]);
    let request = Vocabulary::new(&policy).request([("role@IT", "a")]).unwrap();
    let admits = |name| read(&format!("required = ['{name}']")).map(|domain| domain.admits(&request)).ok();
    assert_eq!(
        ["role", "role@IT", "role@HR", "role@"].map(admits),
        [Some(true), Some(true), Some(false), None]
    );
    assert!(!read("required = ['role']").unwrap().admits(&Default::default()));
}
