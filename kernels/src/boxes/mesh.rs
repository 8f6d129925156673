//! Building each box as triangles, in the world.

use glam::DVec3;

use super::batches::{Batch, batches, totals};
use super::{Corners, Face, Placement, Placements};
use crate::geometry::{Attributes, Column, Domain, Geometry, Plane, Type, Vectors};
use crate::memory::Buffer;
use crate::surfaces::mesh::{admit, assemble};
use crate::{Exec, Fault, Result, ensure, split_by};

/// The attributes that the mesh's positions take the place of.
const APPLIED: [&str; 3] = ["P", "rot", "scale"];

/// A mesh of each box's faces, which share no points.
#[derive(Clone, Copy, Debug)]
pub struct BoxMesh<'a> {
    /// The sides to build, in order.
    pub faces: &'a [Face],
    /// How many quads lie along each axis of each box.
    pub subdivisions: Vectors<'a>,
    /// Whether the triangles face inward.
    pub flip: bool,
    /// Whether to write `normal`.
    pub normals: bool,
    /// The attribute for a face's code, or none if it is empty.
    pub face_attr: &'a str,
    /// The attribute for the index of a box, or none if it is empty.
    pub cell_attr: &'a str,
}

/// A batch's part of each plane that differs within a box. One that is not wanted is empty.
struct Parts<'a> {
    positions: [&'a mut [f32]; 3],
    uvs: [&'a mut [f32]; 2],
    normals: [&'a mut [f32]; 3],
    codes: &'a mut [i32],
    triangles: &'a mut [[u32; 3]],
    /// The index in the mesh of the batch's first point.
    first_point: usize,
    points_made: usize,
    triangles_made: usize,
}

impl BoxMesh<'_> {
    /// The triangles of every box in turn, whose points carry the box's attributes.
    pub fn build(&self, exec: &Exec, input: &Geometry) -> Result<Geometry> {
        let boxes = input.points();
        let (corners, placements) = (Corners::of(boxes)?, Placements::of(boxes)?);
        self.check_names(boxes)?;
        let batches = batches(exec, boxes.len(), |point| self.sizes(point))?;
        let carried = || boxes.columns().iter().filter(|it| !APPLIED.contains(&it.name()));
        let dense = carried().flat_map(Column::planes).filter(|it| it.as_uniform().is_none());
        let [has_codes, has_cells] = [self.face_attr, self.cell_attr].map(|it| !it.is_empty());
        let optional = [3 * usize::from(self.normals), has_codes.into(), has_cells.into()];
        let [points, triangles] = totals(&batches);
        let planes = 5 + optional.iter().sum::<usize>() + dense.count();
        let [len, triangles] = admit(exec, points, planes, triangles)?;

        let len_if = |wanted| if wanted { len } else { 0 };
        let (mut positions, mut uvs) = (exec.buffers::<f32, 3>(len)?, exec.buffers::<f32, 2>(len)?);
        let mut normals = exec.buffers::<f32, 3>(len_if(self.normals))?;
        let mut codes = exec.buffer::<i32>(len_if(has_codes))?;
        let mut triangles = exec.buffer::<[u32; 3]>(triangles)?;
        {
            let mut positions = positions.each_mut().map(|plane| parts(plane, &batches, 0));
            let mut uvs = uvs.each_mut().map(|plane| parts(plane, &batches, 0));
            let mut normals = normals.each_mut().map(|plane| parts(plane, &batches, 0));
            let mut codes = parts(&mut codes, &batches, 0);
            let (mut triangles, mut next_point) = (parts(&mut triangles, &batches, 1), 0);
            let tasks = batches.iter().map(|batch| {
                let parts = Parts {
                    positions: positions.each_mut().map(|next| next()),
                    uvs: uvs.each_mut().map(|next| next()),
                    normals: normals.each_mut().map(|next| next()),
                    codes: codes(),
                    triangles: triangles(),
                    first_point: next_point,
                    points_made: 0,
                    triangles_made: 0,
                };
                next_point += batch.sizes[0] as usize;
                (batch.boxes.clone(), parts)
            });
            exec.workers.map(tasks, |(mut boxes, mut parts)| {
                boxes.try_for_each(|point| {
                    let (corners, placement) = (corners.get(point)?, placements.get(point)?);
                    let quads = self.subdivisions.get(point).as_uvec3();
                    self.faces.iter().try_for_each(|&face| {
                        match grid_axes(face).map(|k| quads[k]) {
                            // With constant counts the loops unroll, and nothing is divided.
                            [1, 1] => {
                                self.face(None, face, corners, &placement, [1, 1], &mut parts)
                            }
                            grid => {
                                self.face(Some(exec), face, corners, &placement, grid, &mut parts)
                            }
                        }
                    })
                })
            })?;
        }

        let sizes = exec.collect(boxes.len(), |point| {
            self.sizes(point).map_or(0, |[points, _]| points as u32)
        })?;
        let mut points = Attributes::new(Domain::Point, len);
        points.set(Column::new("P", Type::F32, positions));
        for column in carried() {
            let planes = column.planes().iter().map(|plane| match plane.words().dense() {
                Some(words) => spread(exec, &batches, &sizes, len, |point| words[point]),
                None => Ok(plane.clone()),
            });
            points.set(column.with_planes(planes.collect::<Result<Vec<_>>>()?));
        }
        points.set(Column::new("uv", Type::F32, uvs));
        if self.normals {
            points.set(Column::new("normal", Type::F32, normals));
        }
        let numbered = |name, plane: Plane| Column::new(name, Type::I32, [plane]);
        if has_codes {
            points.set(numbered(self.face_attr, codes.into()).with_default(&[-1.0]));
        }
        if has_cells {
            let cells = spread(exec, &batches, &sizes, len, |point| point as u32)?;
            points.set(numbered(self.cell_attr, cells).with_default(&[-1.0]));
        }
        let mut mesh = assemble(exec, points, triangles.cast())?;
        mesh[Domain::Detail] = input[Domain::Detail].clone();
        mesh[Domain::Detail].mark_copied();
        Ok(mesh)
    }

    fn check_names(&self, boxes: &Attributes) -> Result<()> {
        let normal = if self.normals { "normal" } else { "" };
        let names = ["uv", normal, self.face_attr, self.cell_attr];
        for (place, name) in names.into_iter().enumerate().filter(|(_, name)| !name.is_empty()) {
            let param = ["", "", "\"faceAttr\"", "\"cellAttr\""][place];
            ensure!(
                !APPLIED.contains(&name) && !names[..place].contains(&name),
                "param {param} is {name:?}, which the mesh has a use for; choose another name"
            );
            ensure!(
                boxes.get(name).is_none(),
                "the mesh gets a point attribute {name:?}, but the input has one; remove that first"
            );
        }
        Ok(())
    }

    /// The points and triangles of one box.
    #[inline]
    fn sizes(&self, point: usize) -> Result<[f64; 2]> {
        let quads = self.subdivisions.get(point);
        if quads == DVec3::ONE {
            return Ok([4.0, 2.0].map(|each| each * self.faces.len() as f64));
        }
        ensure!(
            quads.is_finite() && quads.floor() == quads && quads.min_element() >= 1.0,
            "param \"subdivisions\" is {quads} at point {point}, but must be whole numbers of 1 \
             or more"
        );
        Ok(self.faces.iter().fold([0.0; 2], |[points, triangles], face| {
            let [columns, rows] = grid_axes(*face).map(|axis| quads[axis]);
            [points + (columns + 1.0) * (rows + 1.0), triangles + 2.0 * columns * rows]
        }))
    }

    /// Adds one face. With `exec`, it sees cancellation at each row.
    #[inline(always)]
    fn face(
        &self,
        exec: Option<&Exec>,
        face: Face,
        [low, high]: [DVec3; 2],
        placement: &Placement,
        [columns, rows]: [u32; 2],
        parts: &mut Parts,
    ) -> Result<()> {
        let (axes, [u, v]) = (face.axes(), grid_axes(face));
        let (is_mirrored, is_negative) = (placement.is_mirrored(), (axes.out_sign < 0) ^ self.flip);
        let runs_forward = [(axes.along_sign > 0) ^ is_mirrored ^ self.flip, axes.up_sign > 0];
        let between = |axis: usize, nth: u32, of: u32| {
            (low[axis] * f64::from(of - nth) + high[axis] * f64::from(nth)) / f64::from(of)
        };
        let fraction = |(nth, of): (u32, u32), is_forward: bool| {
            (f64::from(if is_forward { nth } else { of - nth }) / f64::from(of)) as f32
        };
        let depth = if axes.out_sign < 0 { low[axes.out] } else { high[axes.out] };

        let (first, width) = (parts.points_made, columns + 1);
        for row in 0..rows + 1 {
            exec.map_or(Ok(()), Exec::check)?;
            let height = between(v, row, rows);
            for column in 0..width {
                let across = between(u, column, columns);
                let local = match axes.out {
                    0 => DVec3::new(depth, across, height),
                    1 => DVec3::new(height, depth, across),
                    _ => DVec3::new(across, height, depth),
                };
                let (world, place) = (placement.world(local), parts.points_made);
                (0..3).for_each(|axis| parts.positions[axis][place] = world[axis]);
                let grid = [(column, columns), (row, rows)];
                let [along, up] = if axes.along == u { grid } else { [grid[1], grid[0]] };
                parts.uvs[0][place] = fraction(along, runs_forward[0]);
                parts.uvs[1][place] = fraction(up, runs_forward[1]);
                parts.points_made += 1;
            }
        }
        let made = first..first + width as usize * (rows as usize + 1);
        if self.normals {
            let sign = if is_negative ^ (placement.scale[axes.out] < 0.0) { -1.0 } else { 1.0 };
            for (plane, row) in parts.normals.iter_mut().zip(&placement.rows) {
                plane[made.clone()].fill((sign * row[axes.out] + 0.0) as f32);
            }
        }
        if !parts.codes.is_empty() {
            parts.codes[made].fill(face as i32);
        }

        for row in 0..rows {
            for column in 0..columns {
                let a = (parts.first_point + first) as u32 + row * width + column;
                let (b, c, d) = (a + 1, a + width, a + width + 1);
                let quad = match is_negative ^ is_mirrored {
                    true => [[a, c, b], [b, c, d]],
                    false => [[a, b, c], [b, d, c]],
                };
                parts.triangles[parts.triangles_made..][..2].copy_from_slice(&quad);
                parts.triangles_made += 2;
            }
        }
        Ok(())
    }
}

/// The axes of a face's columns and rows, whose cross product is the axis out of it.
#[inline(always)]
fn grid_axes(face: Face) -> [usize; 2] {
    [[1, 2], [2, 0], [0, 1]][face.axes().out]
}

/// Gives each batch's part of a buffer in turn, by one of their sizes. An empty buffer has empty parts.
fn parts<'a, T: bytemuck::Pod>(
    buffer: &'a mut Buffer<T>,
    batches: &'a [Batch<2>],
    size: usize,
) -> impl FnMut() -> &'a mut [T] {
    let batches = if buffer.is_empty() { &[] } else { batches };
    let mut parts = split_by(buffer, batches.iter().map(move |batch| batch.sizes[size] as usize));
    move || parts.next().unwrap_or_default()
}

/// A plane with `word(box)` for each of a box's points, whose number is in `sizes`.
fn spread(
    exec: &Exec,
    batches: &[Batch<2>],
    sizes: &[u32],
    len: usize,
    word: impl Fn(usize) -> u32 + Sync,
) -> Result<Plane> {
    let mut plane = exec.buffer(len)?;
    let parts = split_by(&mut plane, batches.iter().map(|batch| batch.sizes[0] as usize));
    exec.workers.map(parts.zip(batches), |(part, batch)| {
        let runs = split_by(part, sizes[batch.boxes.clone()].iter().map(|&size| size as usize));
        runs.zip(batch.boxes.clone()).for_each(|(run, point)| run.fill(word(point)));
        Ok::<_, Fault>(())
    })?;
    Ok(plane.into())
}
