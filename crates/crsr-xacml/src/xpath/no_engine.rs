//! Stands in for the XPath engine when the feature `xpath` is off.

use super::Document;
use crate::eval::Evaluated;
use crate::response::Status;
use crate::value::XPathValue;

const MISSING: &str = "this build has no XPath engine; turn on the feature `xpath`";

#[derive(Default)]
pub(super) struct Parsed(());

pub(super) fn fault(_: &XPathValue) -> Option<String> {
    Some(MISSING.to_owned())
}

pub(super) fn texts(document: &Document, _: Option<&XPathValue>, _: &XPathValue) -> Evaluated<Vec<String>> {
    let Parsed(()) = document.full;
    Err(Status::processing(MISSING))
}

pub(super) fn meet(_: &Document, _: &XPathValue, _: &XPathValue, _: bool) -> Evaluated<bool> {
    Err(Status::processing(MISSING))
}
