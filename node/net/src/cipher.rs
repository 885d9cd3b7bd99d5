//! Sealing and opening an envelope: `version u8 | nonce | contents | tag`.
//!
//! The cipher is XChaCha20-Poly1305, with the version and the direction as associated data. It
//! must never see one nonce with two messages, and a chip can promise neither good random numbers
//! nor a counter that outlives every fault. So the nonce is an HMAC of all that is sealed: messages
//! that differ get different nonces, whatever either side has forgotten.

use chacha20poly1305::{AeadInOut, KeyInit, XChaCha20Poly1305};
use hmac::{Hmac, Mac};
use sha2::Sha256;

use crate::envelope::{Body, Contents, Direction, Header, Refusal};
use crate::identity::Key;

pub const VERSION: u8 = 2;

/// Its envelopes were signed and not sealed.
const SIGNED_VERSION: u8 = 1;

const NONCE_BYTES: usize = 24;
const TAG_BYTES: usize = 16;

/// Every envelope has this length, so that none tells what kind of message it holds.
pub const ENVELOPE_BYTES: usize = 1 + NONCE_BYTES + Contents::BYTES + TAG_BYTES;

pub type Envelope = heapless::Vec<u8, ENVELOPE_BYTES>;

/// A device's key, ready for use.
pub struct Cipher {
    key: Key,
    aead: XChaCha20Poly1305,
    nonce_digest: Hmac<Sha256>,
}

impl Cipher {
    pub fn new(key: &Key) -> Self {
        Self {
            key: key.clone(),
            aead: XChaCha20Poly1305::new(&key.derive(b"tacit cipher", &[]).into()),
            nonce_digest: Key(key.derive(b"tacit nonce", &[])).hmac(),
        }
    }

    pub fn seal(&self, direction: Direction, header: Header, body: Body) -> Envelope {
        let associated = [VERSION, direction as u8];
        let Contents(mut contents) = Contents::encode(header, body);
        let nonce = self.nonce_for(&associated, &contents);
        let tag = self
            .aead
            .encrypt_inout_detached(&nonce.into(), &associated, contents.as_mut_slice().into())
            .expect("only gigabytes are too long");

        let parts: [&[u8]; 4] = [&[VERSION], &nonce, &contents, &tag];
        parts.into_iter().flatten().copied().collect()
    }

    fn nonce_for(&self, associated: &[u8], contents: &[u8]) -> [u8; NONCE_BYTES] {
        let mut digest = self.nonce_digest.clone();
        digest.update(associated);
        digest.update(contents);
        let digest = digest.finalize().into_bytes();
        core::array::from_fn(|position| digest[position])
    }

    /// The body borrows from `contents`, which this writes over.
    pub fn open<'a>(
        &self,
        direction: Direction,
        envelope: &[u8],
        contents: &'a mut Contents,
    ) -> Result<(Header, Body<'a>), Refusal> {
        match self.decrypt(direction, envelope, contents) {
            Some(VERSION) => contents.decode(),
            Some(version) => Err(Refusal::Version(version)),
            None if self.is_signed(direction, envelope) => Err(Refusal::Version(SIGNED_VERSION)),
            None => Err(Refusal::Forged),
        }
    }

    /// Gives the version of an envelope that was sealed with this key.
    fn decrypt(&self, direction: Direction, envelope: &[u8], into: &mut Contents) -> Option<u8> {
        let (&version, rest) = envelope.split_first()?;
        let (nonce, rest) = rest.split_first_chunk::<NONCE_BYTES>()?;
        let (sealed, tag) = rest.split_last_chunk::<TAG_BYTES>()?;
        into.0 = sealed.try_into().ok()?;

        let associated = [version, direction as u8];
        let buffer = into.0.as_mut_slice().into();
        self.aead
            .decrypt_inout_detached(nonce.into(), &associated, buffer, tag.into())
            .ok()?;
        Some(version)
    }

    /// The signature is checked, so that no stranger can have a device called outdated.
    fn is_signed(&self, direction: Direction, envelope: &[u8]) -> bool {
        let Some((signed @ [SIGNED_VERSION, ..], tag)) = envelope.split_last_chunk::<TAG_BYTES>()
        else {
            return false;
        };
        let mut digest = self.key.hmac();
        digest.update(&[direction as u8]);
        digest.update(signed);
        digest.verify_truncated_left(tag).is_ok()
    }
}
