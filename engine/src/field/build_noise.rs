//! Building noises in Rust.

use super::Expression;
use super::noise_options::{BASES, OUTPUTS};
use crate::json::Json;

/// The noise that [`fbm`] layers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Base {
    /// [`value_noise`].
    Value,
    /// [`perlin_noise`].
    Perlin,
    /// [`simplex_noise`].
    Simplex,
    /// [`worley_noise`], as the distance to the nearest feature point.
    Worley,
}

/// What [`worley_noise`] gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum WorleyOutput {
    /// The distance to the nearest feature point.
    F1,
    /// The distance to the second nearest.
    F2,
    /// The second distance less the first.
    Gap,
    /// A random number that belongs to the nearest.
    Cell,
}

/// The options of a noise. One that the noise does not take is refused when the field is built.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct NoiseOptions(Vec<(&'static str, Json)>);

/// A noise's default options, to be changed by chaining.
pub fn noise() -> NoiseOptions {
    NoiseOptions::default()
}

impl NoiseOptions {
    fn with(mut self, key: &'static str, value: impl Into<Json>) -> Self {
        self.0.push((key, value.into()));
        self
    }

    /// A seed of its own, which no graph or node seed changes. The default is 0.
    pub fn seed(self, seed: u32) -> Self {
        self.with("seed", f64::from(seed))
    }

    /// Seeds it from the node that evaluates it. `variant`, a whole number or a
    /// [`param`](super::param), tells that node's noises apart.
    pub fn node_seed(self, variant: impl Into<Expression>) -> Self {
        self.with("seed", Json::object([("from", "node".into()), ("variant", variant.into().0)]))
    }

    /// Lattice cells per unit of position. The default is 1.
    pub fn frequency(self, frequency: f64) -> Self {
        self.with("frequency", frequency)
    }

    /// Added to the position after the frequency is applied.
    pub fn offset(self, offset: impl Into<[f64; 3]>) -> Self {
        self.with("offset", Json::array(offset.into()))
    }

    /// Where to sample, in place of [`position`](super::position).
    pub fn position(self, position: impl Into<Expression>) -> Self {
        self.with("position", position.into().0)
    }

    /// Maps the noise's range to 0 to 1.
    pub fn normalized(self) -> Self {
        self.with("normalized", true)
    }

    /// What Worley noise gives. The default is [`WorleyOutput::F1`].
    pub fn output(self, output: WorleyOutput) -> Self {
        self.with("output", OUTPUTS[output as usize].0)
    }

    /// Whether Worley noise searches past the 27 nearest cells when they may not hold the answer.
    pub fn exact(self, exact: bool) -> Self {
        self.with("exact", exact)
    }

    /// How many layers [`fbm`] has, from 1 to 32. The default is 4.
    pub fn octaves(self, octaves: u32) -> Self {
        self.with("octaves", f64::from(octaves))
    }

    /// What each layer of [`fbm`] multiplies the frequency by. The default is 2.
    pub fn lacunarity(self, lacunarity: f64) -> Self {
        self.with("lacunarity", lacunarity)
    }

    /// What each layer of [`fbm`] multiplies the strength by. The default is 0.5.
    pub fn gain(self, gain: f64) -> Self {
        self.with("gain", gain)
    }

    fn apply(self, function: &str) -> Expression {
        Expression::of(function, [], [("opts", Json::object(self.0))])
    }
}

/// Random values on a cubic lattice, smoothly blended.
pub fn value_noise(options: NoiseOptions) -> Expression {
    options.apply("valueNoise")
}

/// Smooth gradient noise on a cubic lattice.
pub fn perlin_noise(options: NoiseOptions) -> Expression {
    options.apply("perlinNoise")
}

/// Smooth gradient noise on tetrahedra.
pub fn simplex_noise(options: NoiseOptions) -> Expression {
    options.apply("simplexNoise")
}

/// Cellular noise: distances to scattered feature points, or one random number for each cell.
pub fn worley_noise(options: NoiseOptions) -> Expression {
    options.apply("worleyNoise")
}

/// The position of the nearest feature point of Worley noise.
pub fn worley_feature(options: NoiseOptions) -> Expression {
    options.apply("worleyFeature")
}

/// Octaves of a noise added together, for detail at several scales.
pub fn fbm(base: Base, options: NoiseOptions) -> Expression {
    let literals = [("base", BASES[base as usize].0.into()), ("opts", Json::object(options.0))];
    Expression::of("fbm", [], literals)
}
