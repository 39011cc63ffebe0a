//! Drives the built command. These are one program, since each further one is compiled and linked
//! by itself.

#![cfg(all(unix, feature = "cli"))]

#[cfg(target_os = "linux")]
mod batch;
mod choosing;
#[cfg(target_os = "linux")]
mod codecs;
mod common;
mod dialects;
#[cfg(target_os = "linux")]
mod docs;
mod doubts;
#[cfg(target_os = "linux")]
mod encodings;
#[cfg(target_os = "linux")]
mod faults;
mod files;
mod filter;
#[cfg(target_os = "linux")]
mod generate;
mod groups;
#[cfg(target_os = "linux")]
mod help;
#[cfg(target_os = "linux")]
mod keyless;
mod keys;
mod logs;
#[cfg(target_os = "linux")]
mod messages;
mod reading;
mod shuffles;
mod tables;
mod tasks;
mod times;
