//! The spelling of data.

use spiracle::Data;

fn parse(text: &str) -> Result<Data, String> {
    text.parse().map_err(|errors: spiracle::Errors| errors.to_string())
}

/// The bytes of a spelling, as a launch has them.
fn bytes(text: &str) -> Vec<u8> {
    spiracle::Launch::default().argument(parse(text).unwrap()).read(spiracle::Slot::Argument(0))
}

#[test]
fn parts_are_joined_and_repeated() {
    assert_eq!(
        bytes("u8x2:1,2+i16:-2+f16:1e+1+bf16:1+u16:0xbeef"),
        [1, 2, 1, 2, 254, 255, 0, 0x49, 0x80, 0x3f, 0xef, 0xbe]
    );
    assert_eq!(bytes("image:rg8,2x3"), [0; 12]);
}

#[test]
fn a_number_must_fit_its_type() {
    for wrong in
        ["u8:256", "u32:-1", "i8:128", "i32:1.5", "f32:", "u8:0x100", "f32:1e39", "f16:65520", "f64:-1e309"]
    {
        assert!(parse(wrong).unwrap_err().contains("is no"), "{wrong}");
    }
    assert!(parse("u64x99999999999:0").unwrap_err().contains("limit"));
    assert_eq!(bytes("f16:65519,-inf"), [0xff, 0x7b, 0, 0xfc]);
}

#[test]
fn a_second_image_or_sampler_is_refused() {
    for twice in ["image:r8,1+image:r8,2", "sampler:linear+sampler:repeat"] {
        assert!(parse(twice).unwrap_err().contains("two"), "{twice}");
    }
}

#[test]
fn a_file_is_raw_bytes_or_an_array() {
    let folder = tempfile::tempdir().unwrap();
    let file = |name: &str, contents: &[u8]| {
        std::fs::write(folder.path().join(name), contents).unwrap();
        format!("@{}", folder.path().join(name).display())
    };
    let npy = |ty: &str, array: &[u8]| {
        let header = format!("{{'descr': {ty}, 'fortran_order': False, 'shape': (2,), }}\n");
        [b"\x93NUMPY\x01\x00", &[header.len() as u8, 0][..], header.as_bytes(), array].concat()
    };
    assert_eq!(
        bytes(&format!("{}+u8:9+{}", file("c++.bin", &[7]), file("a.npy", &npy("'<u2'", &[1, 0, 2, 0])))),
        [7, 9, 1, 0, 2, 0]
    );
    for big in ["'>u2'", "[('x', '>u2')]"] {
        assert!(
            parse(&file("big.npy", &npy(big, &[0, 1, 0, 2]))).unwrap_err().contains("big-endian"),
            "{big}"
        );
    }
    assert!(parse(&file("cut.npy", &npy("'<u2'", &[1, 0]))).unwrap_err().contains("size"));
}
