//! Fetches a channel's files from a folder, or over HTTP(S).

use std::fs::File;
use std::io::{self, Read};
use std::path::PathBuf;
use std::time::Duration;

use datac_host::failure::Failure;
use datac_loader::hotfix::{Request, Response, Transport};
use ureq::http::{HeaderMap, StatusCode, header};
use url::Url;

use super::web;

pub(super) enum ChannelHost {
    Folder(PathBuf),
    Web { agent: ureq::Agent, address: Url },
}

impl ChannelHost {
    /// `timeout` is for each file.
    pub(super) fn new(channel: &str, timeout: Duration) -> Result<Self, Failure> {
        // A drive's letter is no scheme.
        if channel.find("://").is_none_or(|scheme| scheme < 2) {
            return Ok(Self::Folder(channel.into()));
        }
        let address = web::parse_address(channel, "--channel")?;
        Ok(Self::Web { agent: web::client(&address, timeout)?.max_redirects(5).build().new_agent(), address })
    }

    /// What messages call it.
    pub(super) fn name(&self) -> String {
        match self {
            Self::Folder(folder) => folder.display().to_string(),
            Self::Web { address, .. } => web::shown(address),
        }
    }
}

impl Transport for ChannelHost {
    fn fetch(&mut self, request: Request<'_>) -> io::Result<Response> {
        match self {
            Self::Folder(folder) => match File::open(folder.join(request.path)) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Response::NotFound),
                file => found(file?, request, None),
            },
            Self::Web { agent, address } => {
                let mut url = address.clone();
                url.set_path(&format!("{}/{}", address.path().trim_end_matches('/'), request.path));
                get(agent, &url, request)
            }
        }
    }
}

/// A validator is a hash of the address, a header's name and its value: it means nothing elsewhere.
fn get(agent: &ureq::Agent, url: &Url, request: Request<'_>) -> io::Result<Response> {
    let scope = format!("{:.16} ", blake3::hash(web::shown(url).as_bytes()).to_hex());
    let mut get = agent.get(url.as_str());
    if let Some((name, value)) =
        request.validator.and_then(|known| known.strip_prefix(&scope)?.split_once(' '))
    {
        get = get.header(name, value);
    }
    let response = get.call().map_err(ureq::Error::into_io)?;
    match response.status() {
        StatusCode::OK | StatusCode::NON_AUTHORITATIVE_INFORMATION => {
            let validator =
                condition(response.headers()).map(|(name, value)| format!("{scope}{name} {value}"));
            found(response.into_body().into_reader(), request, validator)
        }
        StatusCode::NOT_MODIFIED => Ok(Response::NotModified),
        StatusCode::NOT_FOUND => Ok(Response::NotFound),
        status @ StatusCode::FORBIDDEN => Err(io::Error::other(format!(
            "the host answers {status}, which a bucket also says of a file that is missing"
        ))),
        status => Err(io::Error::other(format!("the host answers {status}"))),
    }
}

/// The header that asks for the file only if it has changed since this answer.
fn condition(headers: &HeaderMap) -> Option<(header::HeaderName, &str)> {
    let text = |name| headers.get(name)?.to_str().ok();
    // A file that was modified in this very second may be modified in it again.
    let modified =
        text(header::LAST_MODIFIED).filter(|&modified| text(header::DATE).is_some_and(|now| now != modified));
    let by_tag = text(header::ETAG).map(|tag| (header::IF_NONE_MATCH, tag));
    by_tag.or(modified.map(|modified| (header::IF_MODIFIED_SINCE, modified)))
}

fn found(body: impl Read, request: Request<'_>, validator: Option<String>) -> io::Result<Response> {
    let mut bytes = Vec::new();
    body.take(request.max_size as u64 + 1).read_to_end(&mut bytes)?;
    Ok(Response::Found { bytes, validator })
}
