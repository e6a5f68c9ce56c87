package office

import (
	"bytes"
	"encoding/binary"
	"slices"
	"testing"

	"airlock/guest/modules/office/internal/compound"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

func streams(t testing.TB, file string, names ...string) (all [][]byte) {
	opened, err := compound.Open(sample(t, file))
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range names {
		all = append(all, opened.Stream(name))
	}
	return all
}

func newDocument() *document {
	return &document{archive: &archive{}, in: abi.ConvertInput{MaxBytes: 500}, omitted: map[string]int{}}
}

// record writes one of an .xls file.
func record(kind uint16, data string) []byte {
	head := binary.LittleEndian.AppendUint16(binary.LittleEndian.AppendUint16(nil, kind), uint16(len(data)))
	return append(head, data...)
}

// oldWorkbook has one sheet.
func oldWorkbook(shared, cells []byte) []byte {
	start, end := record(0x809, "\x00\x06\x10\x00"), record(0x0A, "")
	entry := func(offset int) []byte {
		return record(0x85, string(binary.LittleEndian.AppendUint32(nil, uint32(offset)))+"\x00\x00\x01\x00S")
	}
	return slices.Concat(start, entry(len(start)+len(entry(0))+len(shared)+len(end)), shared, end, start, cells, end)
}

func TestAStringGoesOnInTheNextRecordAtAnotherWidth(t *testing.T) {
	shared := slices.Concat(record(0xFC, "\x02\x00\x00\x00\x02\x00\x00\x00"+"\x03\x00\x00a\xE9"),
		record(0x3C, "\x01\x2F\x6E"), record(0x3C, "\x01\x00\x00b"))
	cells := slices.Concat(record(0xFD, "\x00\x00\x01\x00\x00\x00\x01\x00\x00\x00"), record(0xFD, "\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00"))
	d := newDocument()
	equal(t, "error", d.convertXLS(oldWorkbook(shared, cells)), nil)
	contains(t, d.out.Text, "| aé港 | b |")
}

func TestOldFilesAreRefusedPastTheirLimits(t *testing.T) {
	d := newDocument()
	_ = d.convertXLS(oldWorkbook(nil, bytes.Repeat(record(0xBD, string(make([]byte, 6006))), 2001)))
	equal(t, "cells", fault.From(d.err).Reason, abi.ReasonTooLarge)
	equal(t, "a password", newDocument().convertXLS(oldWorkbook(record(0x2F, ""), nil)), compound.ErrEncrypted)

	parts := streams(t, "report.doc", "WordDocument", "1Table")
	pieces := binary.LittleEndian.Uint32(parts[0][0x1A2:])
	binary.LittleEndian.PutUint32(parts[1][pieces+9:], 16_000_001) // where the first piece ends
	equal(t, "characters", newDocument().convertDoc(parts[0], nil, parts[1], nil), compound.ErrTooLarge)
}

func FuzzContainer(f *testing.F) {
	f.Add(sample(f, "kinds.xls"))
	f.Add(sample(f, "form.doc"))
	f.Fuzz(converts)
}

func FuzzXLS(f *testing.F) {
	f.Add(streams(f, "sales.xls", "Workbook")[0])
	f.Add(streams(f, "kinds.xls", "Workbook")[0])
	f.Fuzz(func(t *testing.T, stream []byte) {
		if d := newDocument(); d.convertXLS(stream) == nil && len(d.out.Text) > d.in.MaxBytes {
			t.Errorf("%d bytes", len(d.out.Text))
		}
	})
}

func FuzzDoc(f *testing.F) {
	for _, file := range []string{"report.doc", "form.doc"} {
		parts := streams(f, file, "WordDocument", "1Table", "Data")
		f.Add(parts[0], parts[1], parts[2])
	}
	f.Fuzz(func(t *testing.T, text, table, data []byte) {
		if d := newDocument(); d.convertDoc(text, table, table, data) == nil && len(d.out.Text) > d.in.MaxBytes {
			t.Errorf("%d bytes", len(d.out.Text))
		}
	})
}
