//! Looking decorations up.

use spiracle_binary::Id;
use spiracle_grammar::Decoration;
use spiracle_model::Model;

#[test]
fn decorations_are_found_in_any_order_and_on_undefined_ids() {
    let text = "%1 = OpTypeStruct  %2 = OpTypeStruct  %3 = OpTypeStruct
        OpDecorate %9 Binding 9  OpMemberDecorate %3 1 Offset 4  OpDecorate %7 Binding 7
        OpDecorate %1 Location 1  OpDecorate %3 Block  OpDecorate %1 Location 2  OpMemberDecorate %3 0 Offset 0";
    let options = spiracle_asm::AssemblyOptions { version: None, preserve_numeric_ids: true };
    let module = spiracle_asm::assemble_module(text.as_bytes(), options).unwrap().module;
    let decorations = Model::new(&module).decorations;

    let all: Vec<_> = decorations.all().iter().map(|row| (row.target.0, row.member)).collect();
    assert_eq!(all, [(1, None), (1, None), (3, None), (3, Some(0)), (3, Some(1)), (7, None), (9, None)]);
    let counts: Vec<_> = (0..=10).map(|id| decorations.within(Id(id)).len()).collect();
    assert_eq!(counts, [0, 2, 0, 3, 0, 0, 0, 1, 0, 1, 0]);
    // Of two, the first counts.
    assert_eq!(decorations.value(Id(1), Decoration::Location), Some(1_u32));
    assert_eq!(decorations.member_value(Id(3), 1, Decoration::Offset), Some(4));
    assert_eq!(
        [7, 8, 9].map(|id| decorations.value(Id(id), Decoration::Binding)),
        [Some(7_u32), None, Some(9)]
    );
}
