//! How far a node looks, which decides whether a world's cells can agree on its result.

use glam::DVec3;

use crate::field::Span;
use crate::param::{Scalar, Source, Varying};

/// What one element of a node's result depends on. Its fields are judged apart from this.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reach {
    pub sight: Sight,
    /// How far an element can end up from where it began, on each axis.
    pub moves: [f64; 3],
    /// Whether it draws from the node's seed.
    pub seeded: bool,
    /// A param that asks for a number or a count of this cook's elements.
    pub numbering: Option<&'static str>,
    /// An output whose elements are always made from such numbers, unlike those of the others.
    pub numbered_output: Option<&'static str>,
    /// The params whose fields or numbers are of the input that it consults, not the one it passes on.
    pub of_consulted: &'static [&'static str],
    /// What to change so that, as a clip, it gives each element one owner.
    pub shares_faces: Option<&'static str>,
    /// It searches for segments or faces, which can be near although their points are not.
    pub seeks_shapes: bool,
    /// As a clip, it keeps whole every primitive that touches its box.
    pub keeps_shapes: bool,
    /// An input whose rows put elements anywhere in the node's box, to which it clips its result.
    pub pinned_by: Option<&'static str>,
    pub parts: PartUse,
}

/// What more there is to know of a node where an input is cropped to a reach.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PartUse {
    /// The width of its search, given that every polygon near enough is there.
    pub width: Option<Width>,
    /// A param whose 0 stands for a width that fits its faces.
    pub margin: Option<&'static str>,
    /// A param that asks for arc positions on the input that it consults.
    pub arcs: Option<&'static str>,
    /// An input that is a table of edits.
    pub edits: Option<&'static str>,
    /// It makes a terrain tile of this spacing.
    pub quad_size: Option<f64>,
    /// It only adds this to every position.
    pub shift: Option<DVec3>,
    /// It takes the union of the polygons that it consults.
    pub unites: bool,
    /// A closed polyline that it consults is an area.
    pub fills_loops: bool,
    /// Its result for a polyline depends on vertices that may be anywhere on it.
    pub takes_lines: bool,
}

impl PartUse {
    pub const NONE: Self = Self {
        width: None,
        margin: None,
        arcs: None,
        edits: None,
        quad_size: None,
        shift: None,
        unites: false,
        fills_loops: false,
        takes_lines: false,
    };
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Sight {
    /// The element alone.
    Own,
    /// It makes the part of one endless set that lies in its box.
    Window,
    /// The stored values of the elements near it on one input.
    Near { pin: &'static str, param: &'static str, width: Width },
    /// All of one input, or of every input.
    Whole(Option<&'static str>),
    /// Other elements' answers, which read others' in turn. It holds the fix.
    Chained(&'static str),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Width {
    /// The most it can be anywhere, on each axis.
    pub most: [f64; 3],
    /// The param's value, if that is a number or a constant. A narrower halo is refused.
    pub literal: Option<f64>,
    /// Why it has no bound, where `most` is infinite.
    pub unbounded: Unbounded,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Unbounded {
    /// The param's field can be any size.
    Field,
    /// The param can be 0, which is without limit.
    Zero,
    /// The sizes of the elements that it looks for count too.
    Sizes,
    /// The param is at its default, which is without limit.
    Default,
}

impl Reach {
    pub const OWN: Self = Self::of(Sight::Own);
    pub const WINDOW: Self = Self::of(Sight::Window);
    pub const WHOLE: Self = Self::of(Sight::Whole(None));
    /// For a move that nothing in the node's params bounds.
    pub const ANYWHERE: [f64; 3] = [f64::INFINITY; 3];

    pub const fn of(sight: Sight) -> Self {
        Self {
            sight,
            moves: [0.0; 3],
            seeded: false,
            numbering: None,
            numbered_output: None,
            of_consulted: &[],
            shares_faces: None,
            seeks_shapes: false,
            keeps_shapes: false,
            pinned_by: None,
            parts: PartUse::NONE,
        }
    }

    pub fn whole(pin: &'static str) -> Self {
        Self::of(Sight::Whole(Some(pin)))
    }

    pub fn near(pin: &'static str, param: &'static str, width: Width) -> Self {
        Self::of(Sight::Near { pin, param, width })
    }

    /// A search for segments or faces. A wider halo is seldom its fix, so a narrow one is not refused.
    pub fn near_shapes(pin: &'static str, param: &'static str, width: Width) -> Self {
        Self { seeks_shapes: true, ..Self::near(pin, param, Width { literal: None, ..width }) }
    }

    pub fn keeping_shapes(self, keeps_shapes: bool) -> Self {
        Self { keeps_shapes, ..self }
    }

    pub fn moving(self, moves: [f64; 3]) -> Self {
        Self { moves, ..self }
    }

    pub fn seeded(self, seeded: bool) -> Self {
        Self { seeded, ..self }
    }

    /// Notes `param` if its `value` names an attribute to write.
    pub fn numbering(self, param: &'static str, value: &str) -> Self {
        Self { numbering: self.numbering.or((!value.is_empty()).then_some(param)), ..self }
    }

    pub fn numbering_output(self, pin: &'static str) -> Self {
        Self { numbered_output: Some(pin), ..self }
    }

    pub fn of_consulted(self, params: &'static [&'static str]) -> Self {
        Self { of_consulted: params, ..self }
    }

    pub fn on_parts(self, parts: PartUse) -> Self {
        Self { parts, ..self }
    }

    pub fn taking_lines(self, takes_lines: bool) -> Self {
        self.on_parts(PartUse { takes_lines, ..self.parts })
    }

    pub fn pinning(self, table: &'static str) -> Self {
        Self { pinned_by: Some(table), ..self }
    }

    pub fn sharing_faces(self, does: bool, fix: &'static str) -> Self {
        Self { shares_faces: self.shares_faces.or(does.then_some(fix)), ..self }
    }
}

impl Width {
    pub const UNKNOWN: Self =
        Self { most: [f64::INFINITY; 3], literal: None, unbounded: Unbounded::Sizes };

    pub fn radius(param: &Scalar) -> Self {
        let most = [param.spans()[0].ends()[1].max(0.0); 3];
        Self { most, literal: param.literal(), unbounded: Unbounded::Field }
    }

    /// A radius for which 0 means no limit.
    pub fn cap(param: &Scalar) -> Self {
        match param.spans()[0].ends()[0] > 0.0 {
            true => Self::radius(param),
            false => Self { unbounded: Unbounded::Zero, ..Self::UNKNOWN },
        }
    }

    pub fn scaled(self, factors: [f64; 3]) -> Self {
        let scale =
            |axis: usize| if factors[axis] == 0.0 { 0.0 } else { self.most[axis] * factors[axis] };
        Self { most: [0, 1, 2].map(scale), ..self }
    }
}

impl<const WIDTH: usize> Varying<WIDTH> {
    /// What each of its first three components can be.
    pub(super) fn spans(&self) -> [Span; 3] {
        let spans = match &self.source {
            Source::Plain(numbers) => numbers.iter().copied().map(Span::exactly).collect(),
            Source::Field(field) => field.spans(),
        };
        [0, 1, 2].map(|index| Span::component(&spans, index))
    }

    pub(super) fn magnitudes(&self) -> [f64; 3] {
        self.spans().map(Span::magnitude)
    }
}

impl Scalar {
    /// Its value, if it is a number or a constant.
    pub(super) fn literal(&self) -> Option<f64> {
        match self.field().and_then(|field| field.as_constant()) {
            Some(&[value]) => Some(value),
            _ => self.plain(),
        }
    }
}
