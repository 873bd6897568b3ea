//! The published JSON Schemas.

use crsr_scenario::{model, suite};

use crate::support::example;

#[test]
fn the_committed_schemas_are_current() {
    for form in [&suite::form::SUITE, &model::form::MODEL] {
        let path = example(&format!("../schemas/{}.schema.json", form.name));
        let current = format!("{:#}\n", form.schema());
        if std::env::var_os("CRSR_UPDATE_SCHEMAS").is_some() {
            std::fs::write(&path, &current).unwrap();
        }
        let is_current = std::fs::read_to_string(&path).unwrap() == current;
        assert!(is_current, "run this test with CRSR_UPDATE_SCHEMAS=1 to rewrite {}", path.display());
    }
}
