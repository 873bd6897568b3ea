//! The syntax of rfc822Name, ipAddress and dnsName (XACML 3.0, A.2).

use std::net::{Ipv4Addr, Ipv6Addr};

/// The local part keeps its case and the domain loses it.
pub(super) fn normalise_mailbox(text: &str) -> Option<String> {
    let (local, domain) = text.rsplit_once('@')?;
    (!local.is_empty() && !domain.is_empty()).then(|| format!("{local}@{}", domain.to_ascii_lowercase()))
}

/// `address [ "/" mask ] [ ":" [ portrange ] ]`, with IPv6 parts in brackets.
pub(super) fn is_ip_address(text: &str) -> bool {
    let after_brackets = text.rfind(']').map_or(0, |at| at + 1);
    let Some(host) = without_ports(text, after_brackets) else { return false };
    let is_v6 = |part: &str| part.strip_circumfix('[', ']').is_some_and(|a| a.parse::<Ipv6Addr>().is_ok());
    host.splitn(2, '/').all(|part| part.parse::<Ipv4Addr>().is_ok()) || host.splitn(2, '/').all(is_v6)
}

/// `hostname [ ":" portrange ]`, where the first label may be `*`.
pub(super) fn is_dns_name(text: &str) -> bool {
    let Some(host) = without_ports(text, 0) else { return false };
    let host = host.trim_prefix("*.");
    let is_label =
        |label: &str| !label.is_empty() && label.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'-');
    host.trim_suffix('.').split('.').all(is_label)
}

/// What stands before a valid port range, whose colon is looked for from `from` on.
fn without_ports(text: &str, from: usize) -> Option<&str> {
    let Some(colon) = text[from..].find(':').map(|at| from + at) else { return Some(text) };
    let is_port = |port: &str| port.is_empty() || port.parse::<u16>().is_ok();
    text[colon + 1..].splitn(2, '-').all(is_port).then(|| &text[..colon])
}
