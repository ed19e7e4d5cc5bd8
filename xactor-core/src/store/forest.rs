use alloc::vec::Vec;
use core::cmp::Ordering;

use super::{NONE, append};

/// A hash table over the indices of a slab, with a balanced (AVL) tree in each bucket.
///
/// The hash has no secret, so keys from outside can be made to collide: the trees bound what that
/// costs. A `BTreeMap` would allocate whenever a node splits, so a steady churn of keys would never
/// stop allocating.
pub struct Forest {
    nodes: Vec<Node>,
    /// Its length is a power of two, and at least `members`.
    roots: Vec<u32>,
    members: usize,
}

#[derive(Clone, Copy)]
struct Node {
    /// The lesser and the greater.
    children: [u32; 2],
    hash: u32,
    /// 0 for an index that is no member.
    height: u8,
}

const ABSENT: Node = Node { children: [NONE; 2], hash: 0, height: 0 };

/// Orders the keys of two members.
pub trait Compare: Fn(u32, u32) -> Ordering {}

impl<F: Fn(u32, u32) -> Ordering> Compare for F {}

impl Forest {
    pub const fn new() -> Self {
        Self { nodes: Vec::new(), roots: Vec::new(), members: 0 }
    }

    /// `seek` compares what is sought with a member.
    pub fn find(&self, hash: u32, seek: impl Fn(u32) -> Ordering) -> Option<u32> {
        let mut root = *self.roots.get(self.bucket(hash))?;
        loop {
            let node = self.nodes.get(root as usize)?;
            match hash.cmp(&node.hash).then_with(|| seek(root)) {
                Ordering::Equal => return Some(root),
                order => root = node.children[side(order)],
            }
        }
    }

    /// Adds a member that equals no other.
    pub fn insert(&mut self, member: u32, hash: u32, compare: &impl Compare) {
        if self.members == self.roots.len() {
            self.grow(compare);
        }
        while self.nodes.len() <= member as usize {
            append(&mut self.nodes, ABSENT);
        }
        self.members += 1;
        self.plant(member, hash, compare);
    }

    pub fn remove(&mut self, member: u32, compare: &impl Compare) {
        let bucket = self.bucket(self.nodes[member as usize].hash);
        self.roots[bucket] = self.remove_from(self.roots[bucket], member, compare);
        self.nodes[member as usize] = ABSENT;
        self.members -= 1;
    }

    #[inline]
    fn bucket(&self, hash: u32) -> usize {
        hash as usize & self.roots.len().wrapping_sub(1)
    }

    #[cold]
    fn grow(&mut self, compare: &impl Compare) {
        self.roots = alloc::vec![NONE; (self.roots.len() * 2).max(16)];
        for member in 0..self.nodes.len() {
            let Node { hash, height, .. } = self.nodes[member];
            if height != 0 {
                self.plant(member as u32, hash, compare);
            }
        }
    }

    fn plant(&mut self, member: u32, hash: u32, compare: &impl Compare) {
        self.nodes[member as usize] = Node { hash, height: 1, ..ABSENT };
        let bucket = self.bucket(hash);
        self.roots[bucket] = self.insert_into(self.roots[bucket], member, compare);
    }

    /// The side of `root` where another member belongs.
    fn side_for(&self, member: u32, root: u32, compare: &impl Compare) -> usize {
        let hash = |member: u32| self.nodes[member as usize].hash;
        side(hash(member).cmp(&hash(root)).then_with(|| compare(member, root)))
    }

    /// Gives the tree's new root.
    fn insert_into(&mut self, root: u32, member: u32, compare: &impl Compare) -> u32 {
        if root == NONE {
            return member;
        }
        let side = self.side_for(member, root, compare);
        let child = self.insert_into(self.child(root, side), member, compare);
        self.attach(root, side, child);
        self.balance(root)
    }

    /// Gives the tree's new root.
    fn remove_from(&mut self, root: u32, member: u32, compare: &impl Compare) -> u32 {
        if root != member {
            let side = self.side_for(member, root, compare);
            let child = self.remove_from(self.child(root, side), member, compare);
            self.attach(root, side, child);
            return self.balance(root);
        }
        let [lesser, greater] = self.nodes[root as usize].children;
        if greater == NONE {
            return lesser;
        }
        let (heir, rest) = self.split_least(greater);
        self.nodes[heir as usize].children[0] = lesser;
        self.attach(heir, 1, rest);
        self.balance(heir)
    }

    /// A tree's least member, and the root of the others.
    fn split_least(&mut self, root: u32) -> (u32, u32) {
        let [lesser, greater] = self.nodes[root as usize].children;
        if lesser == NONE {
            return (root, greater);
        }
        let (least, rest) = self.split_least(lesser);
        self.attach(root, 0, rest);
        (least, self.balance(root))
    }

    fn balance(&mut self, root: u32) -> u32 {
        let [lesser, greater] = self.heights(root);
        if lesser.abs_diff(greater) < 2 {
            return root;
        }
        let tall = usize::from(greater > lesser);
        let child = self.child(root, tall);
        if self.heights(child)[1 - tall] > self.heights(child)[tall] {
            let grandchild = self.lift(child, 1 - tall);
            self.attach(root, tall, grandchild);
        }
        self.lift(root, tall)
    }

    /// Rotates the child on `side` into its parent's place.
    fn lift(&mut self, root: u32, side: usize) -> u32 {
        let child = self.child(root, side);
        self.attach(root, side, self.child(child, 1 - side));
        self.attach(child, 1 - side, root);
        child
    }

    fn attach(&mut self, parent: u32, side: usize, child: u32) {
        self.nodes[parent as usize].children[side] = child;
        let [lesser, greater] = self.heights(parent);
        self.nodes[parent as usize].height = 1 + lesser.max(greater);
    }

    fn child(&self, parent: u32, side: usize) -> u32 {
        self.nodes[parent as usize].children[side]
    }

    fn heights(&self, parent: u32) -> [u8; 2] {
        let height = |child: u32| self.nodes.get(child as usize).map_or(0, |node| node.height);
        self.nodes[parent as usize].children.map(height)
    }
}

fn side(order: Ordering) -> usize {
    usize::from(order.is_gt())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Checks the balance of every node, lists the members in order, and gives the height.
    fn walk(forest: &Forest, root: u32, members: &mut Vec<u32>) -> u8 {
        let Some(node) = forest.nodes.get(root as usize) else { return 0 };
        let lesser = walk(forest, node.children[0], members);
        members.push(root);
        let greater = walk(forest, node.children[1], members);
        assert!(lesser.abs_diff(greater) < 2);
        assert_eq!(node.height, 1 + lesser.max(greater));
        node.height
    }

    #[test]
    fn the_trees_stay_sorted_and_balanced_however_hashes_collide() {
        const SIZE: u32 = 211;
        for buckets in [1, 5, SIZE] {
            let (mut forest, mut expected) = (Forest::new(), Vec::new());
            let (hash, compare) = (|member| member % buckets, |a: u32, b: u32| a.cmp(&b));
            let sweeps = (0..SIZE).chain((0..SIZE).rev());
            let scattered =
                (0..3000_u32).map(|step| (step.pow(2).wrapping_mul(0x9E37_79B9) >> 16) % SIZE);
            for member in sweeps.chain(scattered) {
                let found = forest.find(hash(member), |other| member.cmp(&other));
                assert_eq!(found, expected.contains(&member).then_some(member));
                if found.is_some() {
                    expected.retain(|&other| other != member);
                    forest.remove(member, &compare);
                } else {
                    expected.push(member);
                    forest.insert(member, hash(member), &compare);
                }
                let mut members = Vec::new();
                forest.roots.iter().for_each(|&root| _ = walk(&forest, root, &mut members));
                expected.sort_by_key(|&member| (forest.bucket(hash(member)), hash(member), member));
                assert_eq!(members, expected);
            }
        }
    }
}
