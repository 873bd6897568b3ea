//! Requests in any number.

use std::path::Path;

use crsr_xacml::message::{Format, write_request};
use crsr_xacml::model::Dialect;
use crsr_xacml::{Policy, Request};
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

/// Requests that each satisfy the target of a rule drawn at random.
pub fn reaching_requests(policy: &Policy, seed: u64) -> impl Iterator<Item = Request> {
    let rules: Vec<_> = policy.rules().map(|(_, node, _)| node).collect();
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    std::iter::from_fn(move || {
        let mut request = Request::default();
        for any_of in &rules.choose(&mut rng)?.target.any_ofs {
            for test in &any_of.all_ofs.choose(&mut rng)?.matches {
                request.add(&test.attribute.attribute, test.value.clone());
            }
        }
        Some(request)
    })
}

/// Writes `count` of the [`reaching_requests`] as XML files in a new folder.
pub fn write_request_files(policy: &Policy, count: usize, folder: &Path) -> std::io::Result<()> {
    std::fs::create_dir_all(folder)?;
    reaching_requests(policy, 0).take(count).enumerate().try_for_each(|(index, request)| {
        std::fs::write(
            folder.join(format!("request-{index:07}.xml")),
            write_request(&request, Format::Xml(Dialect::V3)),
        )
    })
}
