//! Walking a scene, and moving each mesh to where its nodes put it.

use glam::{DAffine3, DMat4, DQuat, DVec3, DVec4, Vec3, Vec4};
use gltf::json::{Accessor, Index, Mesh, Node, Skin};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use super::deform::placed;
use super::extensions::{INSTANCING, LEVELS_OF_DETAIL, VISIBILITY};
use super::{File, Wanted, index, invalid};
use crate::Result;
use crate::io::Part;
use crate::io::pieces::{Object, Role};

/// A node that a walk has reached.
#[derive(Clone)]
struct Visit {
    node: Index<Node>,
    world: DAffine3,
    /// The same from the numbers as they are written, where `world` rounds each to f32 first.
    precise: DAffine3,
    is_visible: bool,
    /// The level of detail or the collider that it is, or is in.
    object: Option<Object>,
}

/// A visible node that has a mesh.
pub(super) struct Use<'a> {
    pub mesh: Index<Mesh>,
    pub morph_weights: &'a [f32],
    /// The attributes of `EXT_mesh_gpu_instancing`, or null.
    instancing: &'a Value,
    skin: Option<Index<Skin>>,
    world: DAffine3,
    precise: DAffine3,
    object: Option<Object>,
}

impl File<'_> {
    pub(super) fn parts(&self, wanted: Wanted) -> Result<Vec<Part>> {
        let uses = self.uses(wanted)?;
        self.admit(&uses)?;
        let skins = self.skins(&uses)?;
        let mut parts = Vec::new();
        for used in &uses {
            let instances = self.instances(used)?;
            let stored = &self.json["meshes"][used.mesh.value()]["primitives"];
            for (place, primitive) in self.get("mesh", used.mesh)?.primitives.iter().enumerate() {
                let Some(mut part) = self.part(primitive)? else { continue };
                self.morph(&mut part, &stored[place]["targets"], used.morph_weights)?;
                if let Some(skin) = used.skin {
                    self.skin(&mut part, primitive, &skins[&skin.value()])?;
                }
                self.apply_material(&mut part, primitive)?;
                part.object.clone_from(&used.object);
                for &(transform, tint) in &instances {
                    let mut moved = placed(&part, used.world * transform);
                    let precise = used.precise * transform;
                    if wanted == Wanted::Shape && precise != DAffine3::IDENTITY {
                        let place = |it: &Vec3| precise.transform_point3(it.as_dvec3());
                        moved.precise_positions = part.positions.iter().map(place).collect();
                    }
                    parts.push(tinted(moved, tint));
                }
            }
        }
        match parts.iter().flat_map(Part::positions).all(|position| position.is_finite()) {
            true => Ok(parts),
            false => Err(invalid("its transforms put a vertex beyond the range of a float")),
        }
    }

    fn uses(&self, wanted: Wanted) -> Result<Vec<Use<'_>>> {
        let scene = self.array("scenes").get(self.json["scene"].as_u64().unwrap_or(0) as usize);
        let roots = match scene {
            Some(it) => it["nodes"].as_array().into_iter().flatten().map(index).collect(),
            None => Ok(self.orphans()),
        };
        let mut uses = Vec::new();
        for visit in self.walk(&roots?, wanted)?.into_iter().filter(|visit| visit.is_visible) {
            let node = self.get("node", visit.node)?;
            let Some(mesh) = node.mesh else { continue };
            let weights = node.weights.as_ref().or(self.get("mesh", mesh)?.weights.as_ref());
            uses.push(Use {
                mesh,
                morph_weights: weights.map_or(&[], Vec::as_slice),
                instancing: &self.extension(visit.node, INSTANCING)["attributes"],
                skin: node.skin,
                object: visit.object,
                // A skinned mesh is placed by its joints alone.
                world: if node.skin.is_some() { DAffine3::IDENTITY } else { visit.world },
                precise: if node.skin.is_some() { DAffine3::IDENTITY } else { visit.precise },
            });
        }
        Ok(uses)
    }

    /// These nodes and all below them, depth first. A geometry has no use for objects, nor for the
    /// levels of detail that stand in for a node.
    fn walk(&self, roots: &[Index<Node>], wanted: Wanted) -> Result<Vec<Visit>> {
        let (mut seen, mut visits) = (vec![false; self.root.nodes.len()], Vec::new());
        let (world, precise) = (DAffine3::IDENTITY, DAffine3::IDENTITY);
        let root = |&node| Visit { node, world, precise, is_visible: true, object: None };
        let mut stack: Vec<_> = roots.iter().rev().map(root).collect();
        // Each may stand in for one node.
        let mut spares = FxHashSet::from_iter(self.orphans().iter().map(Index::value));
        roots.iter().for_each(|root| _ = spares.remove(&root.value()));
        while let Some(mut visit) = stack.pop() {
            let (index, node) = (visit.node, self.get("node", visit.node)?);
            if std::mem::replace(&mut seen[index.value()], true) {
                return Err(invalid(format_args!("node {index} has two parents, or is its own")));
            }
            if wanted == Wanted::Materials {
                stack.extend(self.name_objects(&mut visit, &mut spares)?);
            }
            visit.world *= local(node);
            visit.precise *= precise_local(&self.json["nodes"][index.value()]);
            visit.is_visible &= self.extension(index, VISIBILITY)["visible"] != false;
            let children = node.children.iter().flatten().rev();
            stack.extend(children.map(|&node| Visit { node, ..visit.clone() }));
            visits.push(visit);
        }
        Ok(visits)
    }

    /// Gives a node the object that its name or its mesh's says it is. Returns the coarser levels of
    /// detail that `MSFT_lod` lists for it, which it takes from the `spares`.
    fn name_objects(&self, visit: &mut Visit, spares: &mut FxHashSet<usize>) -> Result<Vec<Visit>> {
        let name = |array: &str, place: usize| self.json[array][place]["name"].as_str();
        let mesh = self.get("node", visit.node)?.mesh.and_then(|it| name("meshes", it.value()));
        let own = name("nodes", visit.node.value()).and_then(Object::named);
        let is_settled = visit.object.as_ref().is_some_and(|it| it.role == Role::Collider);
        if !is_settled {
            visit.object = own.or(visit.object.take()).or_else(|| Object::named(mesh?));
        }
        let Some(coarser) = self.extension(visit.node, LEVELS_OF_DETAIL)["ids"].as_array() else {
            return Ok(Vec::new());
        };
        let detail = |node: Index<Node>, level| {
            let name = name("nodes", node.value()).filter(|it| Role::of(it) == Role::Detail(level));
            let name = name.map_or(format!("node{}_LOD{level}", node.value()), str::to_owned);
            Some(Object { name: name.into(), role: Role::Detail(level) })
        };
        visit.object = detail(visit.node, 0);
        let coarser = coarser.iter().map(index).collect::<Result<Vec<Index<Node>>>>()?;
        let outside = coarser.into_iter().zip(1..).filter(|(node, _)| spares.remove(&node.value()));
        Ok(outside
            .map(|(node, level)| Visit { node, object: detail(node, level), ..*visit })
            .collect())
    }

    /// Every node without a parent.
    fn orphans(&self) -> Vec<Index<Node>> {
        let children = self.root.nodes.iter().flat_map(|node| node.children.iter().flatten());
        let children: FxHashSet<_> = children.map(Index::value).collect();
        let orphans = (0..self.root.nodes.len()).filter(|node| !children.contains(node));
        orphans.map(|node| Index::new(node as u32)).collect()
    }

    fn extension(&self, node: Index<Node>, name: &str) -> &Value {
        &self.json["nodes"][node.value()]["extensions"][name]
    }

    /// For each skin in use, the transform by which each of its joints moves a vertex.
    fn skins(&self, uses: &[Use]) -> Result<FxHashMap<usize, Vec<DAffine3>>> {
        let (mut skins, mut worlds) = (FxHashMap::default(), FxHashMap::default());
        if uses.iter().any(|used| used.skin.is_some()) {
            // Joints need not be in the scene, nor visible.
            worlds.extend(
                self.walk(&self.orphans(), Wanted::Shape)?
                    .iter()
                    .map(|it| (it.node.value(), it.world)),
            );
        }
        for skin in uses.iter().filter_map(|used| used.skin) {
            if let std::collections::hash_map::Entry::Vacant(entry) = skins.entry(skin.value()) {
                entry.insert(self.joints(skin, &worlds)?);
            }
        }
        Ok(skins)
    }

    fn joints(
        &self,
        index: Index<Skin>,
        worlds: &FxHashMap<usize, DAffine3>,
    ) -> Result<Vec<DAffine3>> {
        let skin = self.get("skin", index)?;
        let world = |joint: &Index<Node>| {
            let world = worlds.get(&joint.value()).copied();
            world
                .ok_or_else(|| invalid(format_args!("joint {joint} is no node, or its own parent")))
        };
        let mut joints = skin.joints.iter().map(world).collect::<Result<Vec<_>>>()?;
        if let Some(accessor) = skin.inverse_bind_matrices {
            let (numbers, width) = self.numbers(accessor)?;
            if width != 16 || numbers.len() < 16 * joints.len() {
                return Err(invalid(format_args!("skin {index} lacks a matrix for each joint")));
            }
            for (joint, inverse_bind) in joints.iter_mut().zip(numbers.as_chunks().0) {
                *joint *= DAffine3::from_mat4(DMat4::from_cols_array(inverse_bind));
            }
        }
        Ok(joints)
    }

    /// How many times a node draws its mesh: once, unless it uses `EXT_mesh_gpu_instancing`.
    pub(super) fn instance_count(&self, used: &Use) -> Result<f64> {
        let accessors = used.instancing.as_object().into_iter().flatten();
        let counts = accessors.map(|(_, it)| self.count(index::<Accessor>(it)?));
        match &counts.collect::<Result<Vec<_>>>()?[..] {
            [] => Ok(1.0),
            [first, others @ ..] if others.iter().all(|other| other == first) => Ok(*first),
            _ => Err(invalid("a node's instance attributes differ in length")),
        }
    }

    /// Where a node draws its mesh within it, and any colour that multiplies the mesh's own there.
    fn instances(&self, used: &Use) -> Result<Vec<(DAffine3, Option<Vec4>)>> {
        let accessor = |key| used.instancing.get(key).map(index).transpose();
        let translations = accessor("TRANSLATION")?.map_or(Ok(vec![]), |it| self.tuples(it))?;
        let rotations = accessor("ROTATION")?.map_or(Ok(vec![]), |it| self.tuples(it))?;
        let scales = accessor("SCALE")?.map_or(Ok(vec![]), |it| self.tuples(it))?;
        let tints = accessor("_COLOR_0")?.map_or(Ok(vec![]), |it| self.tuples::<Vec4, 4>(it))?;
        let instance = |it| {
            let transform = compose(
                translations.get(it).copied(),
                rotations.get(it).copied(),
                scales.get(it).copied(),
            );
            (transform, tints.get(it).copied())
        };
        Ok((0..self.instance_count(used)? as usize).map(instance).collect())
    }
}

fn tinted(mut part: Part, tint: Option<Vec4>) -> Part {
    if let Some(tint) = tint {
        part.colors.resize(part.positions.len(), Vec4::ONE);
        part.colors.iter_mut().for_each(|color| *color *= tint);
    }
    part
}

fn local(node: &Node) -> DAffine3 {
    match node.matrix {
        Some(matrix) => DAffine3::from_mat4(DMat4::from_cols_array(&matrix.map(f64::from))),
        None => compose(node.translation, node.rotation.map(|it| it.0), node.scale),
    }
}

fn precise_local(node: &Value) -> DAffine3 {
    fn numbers<const N: usize>(list: &Value) -> Option<[f64; N]> {
        let numbers: Option<Vec<_>> = list.as_array()?.iter().map(Value::as_f64).collect();
        numbers?.try_into().ok()
    }
    if let Some(matrix) = numbers(&node["matrix"]) {
        return DAffine3::from_mat4(DMat4::from_cols_array(&matrix));
    }
    let rotation = numbers(&node["rotation"]).and_then(|it| DVec4::from_array(it).try_normalize());
    DAffine3::from_scale_rotation_translation(
        numbers(&node["scale"]).map_or(DVec3::ONE, DVec3::from_array),
        rotation.map_or(DQuat::IDENTITY, DQuat::from_vec4),
        numbers(&node["translation"]).map_or(DVec3::ZERO, DVec3::from_array),
    )
}

fn compose(
    translation: Option<[f32; 3]>,
    rotation: Option<[f32; 4]>,
    scale: Option<[f32; 3]>,
) -> DAffine3 {
    let rotation = rotation.and_then(|it| Vec4::from(it).as_dvec4().try_normalize());
    DAffine3::from_scale_rotation_translation(
        scale.map_or(Vec3::ONE, Vec3::from).as_dvec3(),
        rotation.map_or(DQuat::IDENTITY, DQuat::from_vec4),
        translation.map_or(Vec3::ZERO, Vec3::from).as_dvec3(),
    )
}
