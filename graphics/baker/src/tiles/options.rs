//! The `key=1,2` options of one layer, with detection of unused (misspelled) keys.

use std::cell::Cell;

use anyhow::{Context, Result, bail, ensure};

/// Larger magnitudes are rejected because they would overflow pixel arithmetic.
const MAX_MAGNITUDE: f32 = 4096.0;

#[derive(Default)]
pub struct LayerOptions(Vec<Entry>);

struct Entry {
    key: String,
    values: Vec<f32>,
    was_read: Cell<bool>,
}

pub fn parse_number(text: &str) -> Result<f32> {
    let value = text.parse().ok().filter(|value: &f32| value.abs() <= MAX_MAGNITUDE);
    value.with_context(|| format!("`{text}` is not a number from -{MAX_MAGNITUDE} to {MAX_MAGNITUDE}"))
}

impl LayerOptions {
    pub fn add(&mut self, key: &str, values: &str) -> Result<()> {
        let values = values.split(',').map(parse_number).collect::<Result<_>>()?;
        self.0.push(Entry { key: key.into(), values, was_read: Cell::new(false) });
        Ok(())
    }

    /// Returns the `N` values of option `key`, if present. A single value is repeated `N` times.
    pub fn get<const N: usize>(&self, key: &str) -> Result<Option<[f32; N]>> {
        let Some(entry) = self.0.iter().find(|entry| entry.key == key) else { return Ok(None) };
        entry.was_read.set(true);
        match entry.values[..] {
            [value] => Ok(Some([value; N])),
            ref values => values.try_into().map(Some).with_context(|| format!("`{key}` takes {N} number(s)")),
        }
    }

    pub fn get_scalar(&self, key: &str, default: f32) -> Result<f32> {
        Ok(self.get(key)?.map_or(default, |[value]| value))
    }

    pub fn get_flag(&self, key: &str) -> Result<bool> {
        Ok(self.get_scalar(key, 0.0)? != 0.0)
    }

    /// Returns integer pixel lengths, each at least 1 and so a safe divisor.
    pub fn get_lengths<const N: usize>(&self, key: &str, default: [i32; N]) -> Result<[i32; N]> {
        let lengths = self.get(key)?.map_or(default, |values| values.map(|value| value as i32));
        ensure!(lengths.iter().all(|&length| length >= 1), "`{key}` must be at least 1, got {lengths:?}");
        Ok(lengths)
    }

    pub fn ensure_all_read(&self) -> Result<()> {
        match self.0.iter().find(|entry| !entry.was_read.get()) {
            Some(entry) => bail!("this layer does not support option `{}`", entry.key),
            None => Ok(()),
        }
    }
}
