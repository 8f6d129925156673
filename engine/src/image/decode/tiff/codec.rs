//! The compressions of a strip or a tile, each as a stream of its bytes.

use std::io::{self, BufRead, ErrorKind, Read};

use weezl::{BitOrder, LzwStatus};

use super::unsupported;
use crate::Result;
use crate::image::decode::{DEFLATE_RATIO, jpeg};

/// Room for the dictionary of xz's highest level.
const MOST_XZ_KIB: u32 = 128 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Codec {
    None,
    PackBits,
    Lzw,
    Deflate,
    Zstd,
    Xz,
    Jpeg,
}

impl Codec {
    /// By the value of the tag `Compression`.
    pub fn of(code: u64) -> Result<Self> {
        let name = match code {
            1 => return Ok(Self::None),
            5 => return Ok(Self::Lzw),
            7 => return Ok(Self::Jpeg),
            8 | 32946 => return Ok(Self::Deflate),
            32773 => return Ok(Self::PackBits),
            34925 => return Ok(Self::Xz),
            50000 => return Ok(Self::Zstd),
            2..=4 => "CCITT fax",
            6 => "old-style JPEG",
            33003 | 33005 | 34712 => "JPEG 2000",
            34887 => "LERC",
            50001 => "WebP",
            50002 | 52546 => "JPEG XL",
            _ => return Err(unsupported(format_args!("compression number {code}"))),
        };
        Err(unsupported(format_args!("{name} compression")))
    }

    /// The most bytes that one compressed byte can stand for.
    pub fn ratio(self) -> u64 {
        match self {
            Self::None => 1,
            Self::PackBits => 64,
            Self::Deflate => DEFLATE_RATIO,
            Self::Jpeg => jpeg::RATIO,
            Self::Lzw => 4096,
            Self::Zstd | Self::Xz => 1 << 15,
        }
    }

    /// Whether a stream ends in a checksum, which is only verified once it is reached.
    pub fn has_checksum(self) -> bool {
        matches!(self, Self::Deflate | Self::Zstd | Self::Xz)
    }

    /// The bytes that `input` stands for. JPEG is no stream, and is decoded before it comes here.
    pub fn open<'a>(self, input: impl BufRead + 'a) -> io::Result<Box<dyn Read + 'a>> {
        Ok(match self {
            Self::None | Self::Jpeg => Box::new(input),
            Self::PackBits => Box::new(PackBits { input, left: 0, repeated: None }),
            Self::Lzw => {
                let options = weezl::decode::Configuration::with_tiff_size_switch(BitOrder::Msb, 8);
                let decoder = options.with_yield_on_full_buffer(true).build();
                Box::new(Lzw { input, decoder })
            }
            Self::Deflate => Box::new(flate2::bufread::ZlibDecoder::new(input)),
            #[cfg(feature = "io")]
            Self::Zstd => Box::new(zstd::Decoder::with_buffer(input)?.single_frame()),
            #[cfg(not(feature = "io"))]
            Self::Zstd => Err(io::ErrorKind::Unsupported)?,
            Self::Xz => Box::new(lzma_rust2::XzReader::new_mem_limit(input, false, MOST_XZ_KIB)),
        })
    }
}

struct Lzw<R> {
    input: R,
    decoder: weezl::decode::Decoder,
}

impl<R: BufRead> Read for Lzw<R> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        // The decoder holds codes that it has taken in, so a call may move nothing and yet advance.
        let mut idle_calls = 0;
        while idle_calls < 2 {
            let step = self.decoder.decode_bytes(self.input.fill_buf()?, bytes);
            self.input.consume(step.consumed_in);
            let status = step.status.map_err(|it| io::Error::new(ErrorKind::InvalidData, it))?;
            if step.consumed_out > 0 || matches!(status, LzwStatus::Done) {
                return Ok(step.consumed_out);
            }
            idle_calls = if step.consumed_in == 0 { idle_calls + 1 } else { 0 };
        }
        Ok(0)
    }
}

/// Runs of one repeated byte, and of bytes as they are.
struct PackBits<R> {
    input: R,
    /// What is left of the current run.
    left: usize,
    repeated: Option<u8>,
}

impl<R: Read> Read for PackBits<R> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let mut next = || {
            let mut byte = [0];
            self.input.read_exact(&mut byte).map(|()| byte[0])
        };
        while self.left == 0 {
            (self.left, self.repeated) = match usize::from(next()?) {
                header @ ..128 => (header + 1, None),
                128 => (0, None),
                header => (257 - header, Some(next()?)),
            };
        }
        let count = self.left.min(bytes.len());
        match self.repeated {
            Some(byte) => bytes[..count].fill(byte),
            None => self.input.read_exact(&mut bytes[..count])?,
        }
        self.left -= count;
        Ok(count)
    }
}
