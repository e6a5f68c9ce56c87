package raster

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/jpeg"
	"slices"
	"testing"

	"airlock/shared/abi"
	"airlock/shared/fault"
)

// fax returns a TIFF with a page of 3 by 2 pixels for each orientation. Page N's pixels count from 10×N.
func fax(orientations ...uint16) []byte {
	const short, pixels, tags = 3, 6, 8
	order := binary.LittleEndian
	file := []byte("II*\x00")
	for page, orientation := range orientations {
		file = order.AppendUint32(file, uint32(len(file)+4+pixels))
		start := uint16(len(file))
		for i := range pixels {
			file = append(file, byte(10*(page+1)+i))
		}
		file = order.AppendUint16(file, tags)
		for _, tag := range [tags][2]uint16{
			{256, 3}, {257, 2}, {258, 8}, {262, 1}, {273, start}, {274, orientation}, {278, 2}, {279, pixels},
		} {
			file, _ = binary.Append(file, order, []uint16{tag[0], short, 1, 0, tag[1], 0})
		}
	}
	return order.AppendUint32(file, 0)
}

func photo(t testing.TB, exif []byte) []byte {
	var file bytes.Buffer
	if err := jpeg.Encode(&file, image.NewGray(image.Rect(0, 0, 3, 2)), nil); err != nil {
		t.Fatal(err)
	}
	segment := binary.BigEndian.AppendUint16([]byte("\xFF\xE1"), uint16(len(exif)+8))
	return slices.Insert(file.Bytes(), 2, slices.Concat(segment, []byte("Exif\x00\x00"), exif)...)
}

func TestEachPageOfATIFFStandsAsItsTagSays(t *testing.T) {
	for i, want := range []string{"012345", "210543", "543210", "345012", "031425", "304152", "524130", "251403"} {
		opened, err := Decode(fax(1, 2, 3, 4, 5, 6, 7, 8), i+1)
		if err != nil {
			t.Fatal(err)
		}
		got := opened.Grey().Pix
		for j := range got {
			got[j] += '0' - byte(10*(i+1))
		}
		if string(got) != want || opened.Pages != 8 {
			t.Errorf("page %d of %d is %q, want %q", i+1, opened.Pages, got, want)
		}
	}
	if _, err := Decode(fax(1, 1), 3); err == nil || fault.From(err).Reason != abi.ReasonNoPage {
		t.Errorf("page 3 of 2: %v", err)
	}
}

func TestAPhotoStandsAsItsExifSays(t *testing.T) {
	opened, err := Decode(photo(t, fax(6)), 1)
	if err != nil {
		t.Fatal(err)
	}
	if got := opened.Colour(); got.Width != 2 || got.Height != 3 {
		t.Errorf("it is %d by %d", got.Width, got.Height)
	}
}

// FuzzDecode also takes what it decodes through the steps before the engine.
func FuzzDecode(f *testing.F) {
	f.Add(fax(1, 6), uint8(1))
	f.Add(photo(f, fax(8)), uint8(0))
	f.Fuzz(func(t *testing.T, file []byte, page uint8) {
		opened, err := Decode(slices.Clone(file), int(page)+1)
		if err != nil || opened.Bounds().Dx()*opened.Bounds().Dy() > 10_000 {
			return
		}
		if p := opened.Colour(); len(p.Data) != 3*p.Width*p.Height {
			t.Fatalf("%d bytes for %d by %d", len(p.Data), p.Width, p.Height)
		}
		grey := opened.Grey()
		Clean(grey)
		turned := Turn(grey, Slants(grey)[0], 1)
		Complete(turned, []image.Rectangle{turned.Rect}, TakeRules(turned, nil))
	})
}
