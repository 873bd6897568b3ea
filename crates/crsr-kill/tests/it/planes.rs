//! Planes against lists of rows.

use crsr_kill::{BLOCK, Plane};

fn plane(rows: &[usize]) -> Plane {
    let mut plane = Plane::EMPTY;
    rows.iter().for_each(|&row| plane.insert(row));
    plane
}

#[test]
fn a_plane_holds_the_rows_that_were_put_in() {
    for rows in [&[][..], &[0], &[63, 64], &[70, 71, 200, BLOCK - 1], &[5, 69]] {
        let held = plane(&[rows, rows].concat());
        assert_eq!(held.rows().collect::<Vec<_>>(), rows);
        assert_eq!((0..BLOCK).filter(|&row| held.contains(row)).collect::<Vec<_>>(), rows);
        assert_eq!((held.count(), held.is_empty()), (rows.len() as u64, rows.is_empty()));
        assert_eq!(held.first_row(), rows.first().copied());
    }
}

#[test]
fn the_first_rows_are_all_that_first_has() {
    for count in [0, 1, 63, 64, 65, 700, BLOCK] {
        assert_eq!(Plane::first(count), plane(&(0..count).collect::<Vec<_>>()));
    }
}
