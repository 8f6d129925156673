//! Reading the `opts` of the six noise functions.

use pcg_kernels::hash::wrap;
use pcg_kernels::noise::{Noise, WorleyOutput};

use super::compile::Compiler;
use super::functions::{Form, WORLEY};
use super::{NoiseKind, NoiseSeed, NoiseTerm, Octaves, Term};
use crate::json::{Json, Shape};
use crate::{Error, Result};

/// Every whole number up to this is exact in f32.
pub(super) const LAST_VARIANT: f64 = (1 << 24) as f64;

pub(super) const BASES: [(&str, Noise); 4] = [
    ("valueNoise", Noise::Value),
    ("perlinNoise", Noise::Perlin),
    ("simplexNoise", Noise::Simplex),
    ("worleyNoise", WORLEY),
];

pub(super) const OUTPUTS: [(&str, WorleyOutput); 4] = [
    ("f1", WorleyOutput::F1),
    ("f2", WorleyOutput::F2),
    ("f2-f1", WorleyOutput::Gap),
    ("cell", WorleyOutput::Cell),
];

impl Form {
    /// The keys that `opts` may have.
    pub fn options(self) -> &'static [&'static str] {
        macro_rules! sampling_and {
            ($($key:literal),*) => { &["seed", "frequency", "offset", "position", $($key),*] };
        }
        match self {
            Self::Noise(WORLEY) => sampling_and!["normalized", "output", "exact"],
            Self::Noise(_) => sampling_and!["normalized"],
            Self::WorleyFeature => sampling_and!["exact"],
            Self::Fbm => sampling_and!["normalized", "octaves", "lacunarity", "gain"],
            _ => &[],
        }
    }
}

impl<'a> Compiler<'a> {
    pub fn noise(&mut self, form: Form, spec: &'a Json) -> Result<NoiseTerm> {
        let base = match form {
            Form::Noise(noise) => noise,
            Form::Fbm => self.required(spec, "base", |_, base| base.choice("noise", &BASES))?,
            _ => WORLEY,
        };
        let given = self.optional(spec, "opts", |this, opts| {
            this.options(form, base, opts.closed(form.options())?.0)
        })?;
        given.map_or_else(|| self.options(form, base, const { &Json::NULL }), Ok)
    }

    fn options(&mut self, form: Form, base: Noise, opts: &'a Json) -> Result<NoiseTerm> {
        let number = |this: &mut Self, key| this.optional(opts, key, |_, json| json.number());
        let flag = |this: &mut Self, key| this.optional(opts, key, |_, json| json.bool());
        let seed = self.optional(opts, "seed", Self::seed)?.unwrap_or(NoiseSeed::Fixed(0));
        let frequency = number(self, "frequency")?.unwrap_or(1.0);
        let offset = self.optional(opts, "offset", |_, offset| {
            offset.numbers()?.try_into().map_err(|_| offset.expected("an array of 3 numbers"))
        })?;
        let position = match self.optional(opts, "position", Self::operand)? {
            Some(position) => position,
            None => self.add(Term::Position, opts)?,
        };
        let normalized = flag(self, "normalized")?.unwrap_or(false);
        let exact = flag(self, "exact")?;
        let kind = match form {
            Form::WorleyFeature if frequency == 0.0 => {
                return Err(Error::invalid("worleyFeature needs a frequency other than 0"));
            }
            Form::WorleyFeature => NoiseKind::WorleyFeature { exact: exact.unwrap_or(true) },
            Form::Noise(WORLEY) => {
                let output =
                    self.optional(opts, "output", |_, it| it.choice("output", &OUTPUTS))?;
                let output = output.unwrap_or(WorleyOutput::F1);
                let exact = exact.unwrap_or(output == WorleyOutput::Cell);
                NoiseKind::Single(Noise::Worley { output, exact })
            }
            Form::Fbm => {
                let count = self.optional(opts, "octaves", |_, count| count.whole(1.0, 32.0))?;
                let default = Octaves::over(base);
                let octaves = Octaves {
                    base,
                    count: count.map_or(default.count, |count| count as u32),
                    lacunarity: number(self, "lacunarity")?.unwrap_or(default.lacunarity),
                    gain: number(self, "gain")?.unwrap_or(default.gain),
                };
                let [low, high] = octaves.range();
                let has_range = high > low;
                if normalized && !has_range {
                    return Err(Error::invalid("this gain leaves no range to normalize by"));
                }
                NoiseKind::Fbm(octaves)
            }
            _ => NoiseKind::Single(base),
        };
        let offset = offset.unwrap_or([0.0; 3]);
        Ok(NoiseTerm { kind, seed, frequency, offset, position, normalized })
    }

    fn seed(&mut self, seed: &'a Json) -> Result<NoiseSeed> {
        match seed.shape {
            Shape::Number(x) if x.fract() == 0.0 => Ok(NoiseSeed::Fixed(wrap(x))),
            Shape::Object(_) => {
                seed.closed(&["from", "variant"])?;
                self.required(seed, "from", |_, from| from.choice("seed source", &[("node", ())]))?;
                Ok(self.optional(seed, "variant", Self::variant)?.unwrap_or(NoiseSeed::Node(0)))
            }
            _ => Err(seed.expected(r#"a whole number or { "from": "node", "variant": N }"#)),
        }
    }

    fn variant(&mut self, variant: &'a Json) -> Result<NoiseSeed> {
        if !variant.get("fn").is_some_and(|name| name.text().is_ok_and(|name| name == "param")) {
            return Ok(NoiseSeed::Node(variant.whole(0.0, LAST_VARIANT)? as u32));
        }
        let slot = self.reference(variant.closed(Form::Param.keys())?.0)?;
        self.references[slot].is_variant = true;
        if let Some(inline) = variant.get("value") {
            inline.whole(0.0, LAST_VARIANT)?;
        }
        Ok(NoiseSeed::NodeNamed(slot))
    }
}
