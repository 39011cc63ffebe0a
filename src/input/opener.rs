//! Getting at an input's bytes: mapped where it may be, else read, counted and decoded.

use std::fs::File;
use std::io::{self, Read};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Weak};

use super::decode::{self, Decoders};
use super::file::{FileReader, Mapping};
use super::{Encoding, Input, Kind, Reader};
use crate::error::Error;
use crate::memory::{Budget, Buffer, KIB, Recycler};
use crate::monitor::Monitor;

/// How much of a file decides its line ends.
pub const LINE_END_SAMPLE: usize = 64 * KIB;

/// Opens a job's inputs, all in the same way.
#[derive(Clone)]
pub struct Opener {
    pub budget: Budget,
    pub map: bool,
    pub skip: u64,
    /// That of the inputs that have no byte-order mark.
    pub encoding: Encoding,
    pub(super) meter: Meter,
    pub(super) buffers: Arc<Recycler>,
    pub chunks_taken: Arc<AtomicU64>,
    decoders: Decoders,
}

/// Counts bytes as they are stored, before any decoding.
#[derive(Clone)]
pub struct Meter {
    monitor: Monitor,
    total: Arc<AtomicU64>,
}

impl Meter {
    pub fn add(&self, bytes: usize) {
        self.monitor.advance(bytes);
        self.total.fetch_add(bytes as u64, Relaxed);
    }

    pub fn count<'a>(&self, reader: Reader<'a>, name: &str) -> Reader<'a> {
        Box::new(Metered { reader, meter: self.clone(), name: name.into() })
    }

    /// A meter that shows progress, but adds to the total only through [`Self::take_over`].
    pub fn separate(&self) -> Self {
        Self { monitor: self.monitor.clone(), total: Arc::default() }
    }

    pub fn take_over(&self, separate: &Self) {
        self.total.fetch_add(separate.total.swap(0, Relaxed), Relaxed);
    }
}

/// The bottom reader. Its failures are the system's, whatever decoder they pass through.
struct Metered<'a> {
    reader: Reader<'a>,
    meter: Meter,
    name: String,
}

impl Read for Metered<'_> {
    fn read(&mut self, target: &mut [u8]) -> io::Result<usize> {
        self.meter.monitor.check().map_err(io::Error::other)?;
        loop {
            match self.reader.read(target) {
                Ok(read) => {
                    self.meter.add(read);
                    return Ok(read);
                }
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(io::Error::other(Error::io("read", &self.name, error))),
            }
        }
    }
}

impl Opener {
    pub fn new(budget: Budget, monitor: Monitor) -> Self {
        let buffers = Arc::new(Recycler::new(4 * budget.plan.chunk.max(LINE_END_SAMPLE)));
        Self {
            decoders: Decoders::new(&budget),
            budget,
            map: false,
            skip: 0,
            encoding: Encoding::default(),
            meter: Meter { monitor, total: Arc::default() },
            buffers,
            chunks_taken: Arc::default(),
        }
    }

    pub fn bytes_read(&self) -> u64 {
        self.meter.total.load(Relaxed)
    }

    pub(super) fn open_bytes<'a>(
        &self,
        input: Input<'a>,
        name: &str,
        layers: &mut Vec<&'static str>,
    ) -> io::Result<Bytes<'a>> {
        let mut regular_file = Weak::new();
        let reader: Reader = match input.0 {
            Kind::Path(path) => {
                let file = File::open(&path)?;
                let metadata = file.metadata()?;
                // A file of one chunk is quicker read than mapped.
                if self.map
                    && self.encoding.utf_16().is_none()
                    && metadata.len() > self.budget.plan.chunk as u64
                    && let Some(mapping) = Mapping::new(&file, &metadata, &path)
                    && decode::is_text(mapping.bytes())
                {
                    return Ok(Bytes::Mapped(Arc::new(mapping)));
                }
                let reader = FileReader::new(file);
                regular_file = reader.regular_file();
                Box::new(reader)
            }
            Kind::Stdin => match crate::os::duplicate(0) {
                Ok(file) => Box::new(FileReader::new(file)),
                Err(_) => Box::new(io::stdin()),
            },
            Kind::Reader(_, reader) => reader,
            Kind::Decoded { layer, reader, .. } => {
                layers.push(layer);
                return self.stream(reader, layers, regular_file);
            }
        };
        self.stream(self.meter.count(reader, name), layers, regular_file)
    }

    fn stream<'a>(
        &self,
        reader: Reader<'a>,
        layers: &mut Vec<&'static str>,
        regular_file: Weak<File>,
    ) -> io::Result<Bytes<'a>> {
        let reader = Some(self.decoders.to_text(reader, self.encoding, layers)?);
        Ok(Bytes::Streamed {
            reader,
            buffer: self.buffers.take().unwrap_or_default(),
            regular_file,
        })
    }
}

pub enum Bytes<'a> {
    Mapped(Arc<Mapping>),
    /// The reader is `None` after the end, so that the descriptor and decoder go early.
    Streamed {
        reader: Option<Reader<'a>>,
        buffer: Buffer,
        regular_file: Weak<File>,
    },
}
