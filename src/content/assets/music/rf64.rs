//! Converts RF64 and BW64, which are WAV with 64-bit sizes, to a WAV stream of unknown length, which Symphonia reads.

use crate::content::assets::source::ReadSeek;
use std::io::{self, Read, SeekFrom};

const UNKNOWN_LENGTH_HEADER: &[u8] = b"RIFF\xff\xff\xff\xffWAVE";

pub fn is_rf64(signature: &[u8]) -> bool {
    signature.starts_with(b"RF64") || signature.starts_with(b"BW64")
}

/// The stream ends where the samples do, so that the chunks after them are not played.
pub fn convert_to_wav(mut reader: Box<dyn ReadSeek>) -> io::Result<impl Read + Send + Sync> {
    let first_chunk = SeekFrom::Start(UNKNOWN_LENGTH_HEADER.len() as u64);
    let mut offset = reader.seek(first_chunk)?;
    let mut data_bytes = 0;
    loop {
        let (id, size) = (read_array(&mut reader)?, u64::from(u32::from_le_bytes(read_array(&mut reader)?)));
        offset += 8;
        match &id {
            b"data" => break,
            b"ds64" => {
                let _riff_bytes: [u8; 8] = read_array(&mut reader)?;
                data_bytes = u64::from_le_bytes(read_array(&mut reader)?);
            }
            // An unwritten region would be read as empty chunks, and could be gigabytes long.
            [0, 0, 0, 0] => return Err(io::ErrorKind::InvalidData.into()),
            _ => {}
        }
        offset = reader.seek(SeekFrom::Start(offset + size.next_multiple_of(2)))?;
    }
    // A writer that cannot seek, or that was interrupted, leaves the size at 0.
    let end = if data_bytes == 0 { u64::MAX } else { offset.saturating_add(data_bytes) };
    let start = reader.seek(first_chunk)?;
    Ok(UNKNOWN_LENGTH_HEADER.chain(reader.take(end - start)))
}

fn read_array<const LENGTH: usize>(reader: &mut impl Read) -> io::Result<[u8; LENGTH]> {
    let mut bytes = [0; LENGTH];
    reader.read_exact(&mut bytes).map(|()| bytes)
}
