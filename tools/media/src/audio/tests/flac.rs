//! FLAC files of 16-bit mono, stored verbatim and framed in unusual ways.

use symphonia::core::checksum::{Crc8Ccitt, Crc16Ansi};
use symphonia::core::io::Monitor;

use super::*;

const AT_22050: u8 = 6;

fn head(blocks: [u16; 2], frames: u64) -> Vec<u8> {
    let layout = 22_050 << 44 | 15 << 36 | frames;
    [&b"fLaC\x80\0\0\x22"[..], &blocks.map(u16::to_be_bytes).concat(), &[0; 6], &layout.to_be_bytes(), &[0; 16]]
        .concat()
}

fn frame(blocking: u8, number: usize, rate: u8, samples: &[f32]) -> Vec<u8> {
    let mut bytes = vec![0xff, 0xf8 | blocking, 0x70 | rate, 8];
    bytes.extend(char::from_u32(number as u32).unwrap().to_string().bytes());
    bytes.extend((samples.len() as u16 - 1).to_be_bytes());
    let (mut short, mut long) = (Crc8Ccitt::new(0), Crc16Ansi::new(0));
    short.process_buf_bytes(&bytes);
    bytes.extend([short.crc(), 2]);
    bytes.extend(samples.iter().flat_map(|&sample| to_i16(sample).to_be_bytes()));
    long.process_buf_bytes(&bytes);
    [bytes, long.crc().to_be_bytes().into()].concat()
}

fn even_frames(audio: &Audio) -> Vec<u8> {
    audio.channels[0].chunks(1000).enumerate().flat_map(|(index, samples)| frame(0, index, AT_22050, samples)).collect()
}

#[test]
fn what_the_header_says_of_sizes_does_not_matter() {
    let audio = ramp(1, 3500);
    for blocks in [[1000, 1000], [0, 1000], [0, 0], [16, 16], [500, 65_535], [4096, 1000]] {
        for length in [0, 3500] {
            assert_eq!(decoded(&[head(blocks, length), even_frames(&audio)].concat()), (audio.clone(), vec![]));
        }
    }
    let never_last = patched(head([1000; 2], 3500), 4, &[0]);
    for head in [never_last, Vec::new()] {
        assert_eq!(decoded(&[head, even_frames(&audio)].concat()), (audio.clone(), vec![]));
    }
}

#[test]
fn blocks_may_vary_whether_or_not_they_say_so() {
    let (audio, starts) = (ramp(1, 6000), [0, 1000, 1500, 1501, 4000, 6000]);
    for blocking in [0, 1] {
        let frames = starts.windows(2).map(|at| frame(blocking, at[0], AT_22050, &audio.channels[0][at[0]..at[1]]));
        let file = [head([1, 2499], 6000), frames.flatten().collect()].concat();
        assert_eq!(decoded(&file), (audio.clone(), vec![]));
        let (read, warnings) = decoded(&patched(file, 2500, b"damage"));
        assert!(read.frames() == 6000 && warnings[0].contains("500 lost frames"), "{warnings:?}");
    }
}

#[test]
fn whatever_follows_the_last_frame_is_passed_over() {
    let audio = ramp(1, 3500);
    let picture = (0..200_000_u32).map(|index| (index.wrapping_mul(index).wrapping_mul(2_654_435_761) >> 24) as u8);
    let ape = b"APETAGEX".iter().copied().chain(picture).collect();
    for after in [[&b"TAG"[..], &[0; 125]].concat(), ape, vec![0; 999], vec![0xff]] {
        for length in [0, 3500] {
            let file = [&head([1000; 2], length)[..], &even_frames(&audio), &after].concat();
            assert_eq!(decoded(&file), (audio.clone(), vec![]));
        }
    }
}

#[test]
fn what_is_left_out_of_a_file_of_unknown_length_is_warned_of() {
    let (audio, head) = (ramp(1, 2000), head([1000; 2], 0));
    let more = |rate| frame(0, 2, rate, &[0.5; 1000]);
    for (after, cause) in [(more(9), "change at frame 2000"), (more(AT_22050)[..900].to_vec(), "2000 of its 3000")] {
        let (read, warnings) = decoded(&[&head[..], &even_frames(&audio), &after].concat());
        assert!(read == audio && warnings.len() == 1 && warnings[0].contains(cause), "{warnings:?}");
    }
}
