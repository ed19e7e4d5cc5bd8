use alloc::vec::Vec;
use core::cmp::Ordering;

use super::{NONE, append};

/// Balanced (AVL) search trees over the indices of a slab. Whoever owns a tree keeps its root.
///
/// A `BTreeMap` would allocate whenever a node splits, so a steady churn of keys would never stop
/// allocating. Each `seek` compares what is sought with a member.
pub struct Forest {
    nodes: Vec<Node>,
}

#[derive(Clone, Copy)]
struct Node {
    /// The lesser and the greater.
    children: [u32; 2],
    height: u8,
}

const LEAF: Node = Node { children: [NONE; 2], height: 1 };

impl Forest {
    pub const fn new() -> Self {
        Self { nodes: Vec::new() }
    }

    pub fn find(&self, mut root: u32, seek: impl Fn(u32) -> Ordering) -> Option<u32> {
        loop {
            let node = self.nodes.get(root as usize)?;
            match seek(root) {
                Ordering::Equal => return Some(root),
                order => root = node.children[side(order)],
            }
        }
    }

    /// Adds a member that equals no other, and gives the new root.
    pub fn insert(&mut self, root: u32, member: u32, seek: &impl Fn(u32) -> Ordering) -> u32 {
        if root == NONE {
            while self.nodes.len() <= member as usize {
                append(&mut self.nodes, LEAF);
            }
            self.nodes[member as usize] = LEAF;
            return member;
        }
        let side = side(seek(root));
        let child = self.insert(self.child(root, side), member, seek);
        self.attach(root, side, child);
        self.balance(root)
    }

    /// Removes a member of the tree, and gives the new root.
    pub fn remove(&mut self, root: u32, seek: &impl Fn(u32) -> Ordering) -> u32 {
        let order = seek(root);
        if order.is_ne() {
            let child = self.remove(self.child(root, side(order)), seek);
            self.attach(root, side(order), child);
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
    fn a_tree_stays_sorted_and_balanced() {
        const SIZE: u32 = 211;
        let (mut forest, mut root, mut expected) = (Forest::new(), NONE, Vec::new());
        let sweeps = (0..SIZE).chain((0..SIZE).rev());
        let scattered =
            (0..5000_u32).map(|step| (step.pow(2).wrapping_mul(0x9E37_79B9) >> 16) % SIZE);
        for member in sweeps.chain(scattered) {
            let seek = |other| member.cmp(&other);
            assert_eq!(forest.find(root, seek), expected.contains(&member).then_some(member));
            match expected.binary_search(&member) {
                Ok(place) => {
                    expected.remove(place);
                    root = forest.remove(root, &seek);
                }
                Err(place) => {
                    expected.insert(place, member);
                    root = forest.insert(root, member, &seek);
                }
            }
            let mut members = Vec::new();
            walk(&forest, root, &mut members);
            assert_eq!(members, expected);
        }
    }
}
