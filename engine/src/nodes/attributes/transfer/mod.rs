//! `transferAttribute`: an attribute from another geometry, by nearest point, UV or ray.

mod lowering;

use pcg_kernels::attributes::{SurfaceHits, Triangles, overlay};
use pcg_kernels::geometry::{Column, Domain, Geometry, Numbers};
use pcg_kernels::memory::Buffer;
use pcg_kernels::rotation::IDENTITY;
use pcg_kernels::spatial::{MISS, nearest};
use pcg_kernels::{Result, ensure};

use super::columns::{HitReports, on_source};
use crate::nodes::{Context, Kernel, LooksUp, Outputs, Pin, Placing, Reach, Width, declare, one};
use crate::param::{Scalar, Vector, choice};

choice!(
    enum Mapping {
        Nearest = "nearest",
        Uv = "uv",
        Raycast = "raycast",
    }
);
choice!(
    enum SourceDomain {
        Point = "point",
        Vertex = "vertex",
        Primitive = "primitive",
    }
);

declare! {
    /// Brings one attribute of `source` onto the points of `in`. A point that misses the source's
    /// triangles keeps the value it had, or gets the source's default. All miss an empty source.
    struct TransferAttribute(
        "transferAttribute", Attribute, [Pin::IN, Pin::geometry("source")], [Pin::OUT]
    ) as Kernel {
        /// The attribute to read on the source and write on the points.
        name: String = "density";
        /// How a point finds its value: at the nearest source point, at its own UV on the source's
        /// triangles, or where a ray from it first meets them.
        mapping: Mapping = Mapping::Nearest;
        /// The source's domain that holds the attribute. `nearest` takes only `point`.
        attr_domain: SourceDomain = SourceDomain::Point;
        /// For `uv`, the attribute that holds UVs on both inputs.
        uv_attr: String = "uv";
        /// For `raycast`, the way that rays go.
        direction: Vector = [0.0, -1.0, 0.0];
        /// For `raycast`, a point attribute to use instead of `direction`.
        direction_attr: String = "";
        /// For `raycast`, how far rays go. 0 is without end.
        max_distance: Scalar = 0.0, at_least(0.0);
        /// A u32 detail attribute for the number of misses. Empty writes none.
        miss_count_attr: String = "";
        /// A bool point attribute that is true for a hit. Empty writes none.
        hit_attr: String = "";
    }
}

impl Kernel for TransferAttribute {
    fn placing(&self) -> Placing<'_> {
        Placing::naming(&["name"])
    }

    fn reach(&self) -> Reach {
        let along_ray = match self.direction.plain().filter(|_| self.direction_attr.is_empty()) {
            Some(direction) => direction.normalize_or_zero().abs().into(),
            None => [1.0; 3],
        };
        let reach = match self.mapping {
            Mapping::Raycast => Reach::near(
                "source",
                "maxDistance",
                Width::cap(&self.max_distance).scaled(along_ray),
            ),
            Mapping::Nearest | Mapping::Uv => Reach::whole("source"),
        };
        let moves = if self.name == "P" {
            along_ray.map(|share| {
                if share == 0.0 && self.mapping == Mapping::Raycast { 0.0 } else { f64::INFINITY }
            })
        } else {
            [0.0; 3]
        };
        reach.moving(moves).numbering("missCountAttr", &self.miss_count_attr)
    }

    fn as_lookup(&self) -> Option<&dyn LooksUp> {
        let is_parallel = self.direction.plain().is_some() && self.direction_attr.is_empty();
        let is_local = self.miss_count_attr.is_empty() && self.hit_attr != self.name;
        (self.mapping == Mapping::Raycast && is_parallel && is_local).then_some(self)
    }

    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let (input, source) = (cx.geometry("in")?, cx.geometry_or_empty("source")?);
        ensure!(
            self.hit_attr.is_empty() || self.hit_attr != self.name,
            "\"hitAttr\" would overwrite the transferred attribute {:?}",
            self.name
        );
        let reports = HitReports { hit: &self.hit_attr, miss_count: &self.miss_count_attr };
        reports.check(input)?;
        let domain = self.domain();
        ensure!(
            self.mapping != Mapping::Nearest || domain == Domain::Point,
            "mapping \"nearest\" reads points, but \"attrDomain\" is \"{domain}\"; \
             promote the attribute, or use \"uv\" or \"raycast\""
        );
        if source.points().is_empty() {
            let mut output = input.clone();
            output.points_mut().set_missed(&self.name, &self.name, source[domain].get(&self.name));
            reports.write(cx.exec, &mut output, &cx.exec.filled(input.points().len(), MISS)?)?;
            return one(output);
        }
        let (column, mut output) =
            (source[domain].require(&self.name).map_err(on_source)?, input.clone());

        if self.mapping == Mapping::Nearest {
            let picks = nearest_picks(cx, input, source)?;
            output.points_mut().set(column.gather(cx.exec, &picks)?.fresh());
            reports.write(cx.exec, &mut output, &picks)?;
        } else {
            let triangles = Triangles::of(cx.exec, source)?;
            let hits = match self.mapping {
                Mapping::Uv => self.uv_hits(cx, input, source, &triangles)?,
                _ => self.ray_hits(cx, input, source, &triangles)?,
            };
            let sampled = hits.sample(cx.exec, column, domain)?;
            let written = overlay(cx.exec, input.points(), &self.name, &sampled, hits.picks())?;
            output.points_mut().set(written.fresh());
            reports.write(cx.exec, &mut output, hits.picks())?;
        }
        if self.name == "P" {
            output.outdate_normals(cx.node_id, IDENTITY);
        }
        one(output)
    }
}

/// A source point for every point. One that is not finite takes the first.
fn nearest_picks(cx: &Context, input: &Geometry, source: &Geometry) -> Result<Buffer<u32>> {
    let (points, sites) = (input.points(), source.points());
    let queries = (points.require_f32("P", 3)?.vectors(), points.len());
    let positions = sites.require_f32("P", 3).map_err(on_source)?.vectors();
    ensure!(
        (0..sites.len()).any(|site| positions.get(site).is_finite()),
        "input \"source\" has no point with a finite position to be nearest to"
    );
    let mut picks = nearest(cx.exec, source, queries, Numbers::Constant(0.0))?;
    if picks.contains(&MISS) {
        picks.iter_mut().filter(|pick| **pick == MISS).for_each(|pick| *pick = 0);
    }
    Ok(picks)
}

impl TransferAttribute {
    fn domain(&self) -> Domain {
        match self.attr_domain {
            SourceDomain::Point => Domain::Point,
            SourceDomain::Vertex => Domain::Vertex,
            SourceDomain::Primitive => Domain::Primitive,
        }
    }

    fn uv_hits<'a>(
        &self,
        cx: &Context,
        input: &Geometry,
        source: &Geometry,
        triangles: &'a Triangles,
    ) -> Result<SurfaceHits<'a>> {
        let uvs = input.points().require_f32(&self.uv_attr, 2)?;
        let on_vertices = source[Domain::Vertex].get(&self.uv_attr).is_some();
        let domain = if on_vertices { Domain::Vertex } else { Domain::Point };
        let mesh_uvs = source[domain].require_f32(&self.uv_attr, 2).map_err(on_source)?;
        SurfaceHits::by_uv(cx.exec, triangles, (mesh_uvs, domain), (uvs, input.points().len()))
    }

    fn ray_hits<'a>(
        &self,
        cx: &Context,
        input: &Geometry,
        source: &Geometry,
        triangles: &'a Triangles,
    ) -> Result<SurfaceHits<'a>> {
        let points = input.points();
        let origins = (points.require_f32("P", 3)?.vectors(), points.len());
        source.points().require_f32("P", 3).map_err(on_source)?;
        let evaluated;
        let directions = if self.direction_attr.is_empty() {
            let length = self.direction.plain().map_or(1.0, |direction| direction.length());
            ensure!(length > 0.0 && length.is_finite(), "\"direction\" has a length of {length}");
            evaluated = cx.vector(&self.direction, input, Domain::Point)?;
            let width = evaluated.width();
            ensure!(width == 3, "the field on \"direction\" must give 3 numbers, not {width}");
            evaluated.vectors()
        } else {
            points.require_f32(&self.direction_attr, 3).map(Column::vectors)?
        };
        let limits = cx.scalar(&self.max_distance, input, Domain::Point)?;
        SurfaceHits::by_ray(cx.exec, triangles, origins, directions, limits.numbers())
    }
}
