//! The HTTP client, set up as the rest of the machine is: its certificates and its proxies.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use datac_host::failure::Failure;
use ureq::config::ConfigBuilder;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::typestate::AgentScope;
use url::Url;

/// A message never repeats the text, which may hold a password.
pub(super) fn parse_address(text: &str, flag: &str) -> Result<Url, Failure> {
    let url = Url::parse(text).map_err(|error| error.to_string());
    url.and_then(|url| match url.scheme() {
        "http" | "https" => Ok(url),
        _ => Err("it must start with http:// or https://".to_owned()),
    })
    .map_err(|fault| Failure::Usage(format!("{flag} is not a web address: {fault}")))
}

/// An address without its password or its signature.
pub(super) fn shown(url: &Url) -> String {
    format!("{}://{}", url.scheme(), &url[url::Position::BeforeHost..url::Position::AfterPath])
}

/// For requests to this address. `timeout` is for each.
pub(super) fn client(url: &Url, timeout: Duration) -> Result<ConfigBuilder<AgentScope>, Failure> {
    // The other provider adds a minute to every build of datac, for key exchange that keeps recorded
    // traffic secret from a quantum computer. Patches are public, and are trusted by their signatures.
    #[expect(deprecated)]
    let crypto = Arc::new(rustls::crypto::ring::default_provider());
    let tls = TlsConfig::builder()
        .unversioned_rustls_crypto_provider(crypto)
        .root_certs(RootCerts::PlatformVerifier);
    Ok(ureq::Agent::config_builder()
        .tls_config(tls.build())
        .proxy(proxy(url)?)
        .timeout_global(Some(timeout))
        .http_status_as_error(false)
        .user_agent(concat!("datac/", env!("CARGO_PKG_VERSION"))))
}

/// By curl's rules. ureq's own take any of the variables for any address.
fn proxy(url: &Url) -> Result<Option<ureq::Proxy>, Failure> {
    let set = |name: &'static str| Some((name, std::env::var(name).ok().filter(|value| !value.is_empty())?));
    let own = if url.scheme() == "https" { &["https_proxy", "HTTPS_PROXY"][..] } else { &["http_proxy"] };
    let exempt = set("no_proxy").or_else(|| set("NO_PROXY")).map(|(_, list)| list).unwrap_or_default();
    let chosen = own.iter().copied().chain(["all_proxy", "ALL_PROXY"]).find_map(set);
    let chosen = chosen.filter(|_| !is_exempt(url.host_str().unwrap_or_default(), &exempt));
    let parse = |(name, value): (&str, String)| {
        ureq::Proxy::new(&value).map_err(|_| Failure::Usage(format!("`{name}` is not a proxy's address")))
    };
    chosen.map(parse).transpose()
}

/// A name in the list stands for those under it too, and an IP address may have a prefix's length.
fn is_exempt(host: &str, list: &str) -> bool {
    let host = host.trim_matches(['[', ']', '.']);
    let bits = |text: &str| match text.parse().ok()? {
        IpAddr::V4(address) => Some((u128::from(address.to_bits()), 32)),
        IpAddr::V6(address) => Some((address.to_bits(), 128)),
    };
    let covers = |entry: &str| {
        let Some((ours, width)) = bits(host) else {
            return Some(
                format!(".{host}").ends_with(&format!(".{}", entry.trim_matches('.').to_ascii_lowercase())),
            );
        };
        let (network, length) =
            entry.split_once('/').map_or((entry, Ok(width)), |(start, end)| (start, end.parse()));
        let (theirs, _) = bits(network).filter(|other| other.1 == width)?;
        Some((ours ^ theirs).unbounded_shr(u32::checked_sub(width, length.ok()?)?) == 0)
    };
    list.trim() == "*" || list.split([',', ' ']).any(|entry| covers(entry) == Some(true))
}

#[cfg(test)]
mod tests {
    use super::is_exempt;

    #[test]
    fn no_proxy_is_read_as_curl_reads_it() {
        let list = "Studio.test, .cdn.test,10.1.0.0/16,::1,127.0.0.1,";
        for host in ["studio.test", "a.studio.test", "cdn.test", "10.1.2.3", "[::1]", "127.0.0.1"] {
            assert!(is_exempt(host, list) && is_exempt(host, "*") && !is_exempt(host, ""), "{host}");
        }
        for host in ["mystudio.test", "test", "10.2.0.1", "127.0.0.2", "0.0.0.1"] {
            assert!(!is_exempt(host, list), "{host}");
        }
    }
}
