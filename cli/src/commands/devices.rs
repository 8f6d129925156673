//! `pcg devices`.

use anyhow::Result;
use clap::Args;

use crate::gpu;

#[derive(Args)]
pub struct Devices {}

impl Devices {
    pub fn run(&self, json: bool) -> Result<String> {
        gpu::adapters(json)
    }
}
