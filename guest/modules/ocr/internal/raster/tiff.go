package raster

import (
	"bytes"
	"encoding/binary"
	"slices"
)

// maxDirectories bounds the pages of a TIFF.
const maxDirectories = 10_000

// tiff is a TIFF file, or a JPEG's Exif, which has the same form. It tells the two things that the decoders do not: a
// file's further pages, and which way is up. What lies outside it reads as zero.
type tiff []byte

func tiffOf(file []byte) tiff {
	if bytes.HasPrefix(file, []byte("II*\x00")) || bytes.HasPrefix(file, []byte("MM\x00*")) {
		return file
	}
	return nil
}

// exifOf returns the Exif of a JPEG, or a TIFF itself.
func exifOf(file []byte) tiff {
	const exifSegment, startOfScan = 0xE1, 0xDA
	rest, isJPEG := bytes.CutPrefix(file, []byte("\xFF\xD8"))
	for isJPEG && len(rest) >= 4 && rest[1] != startOfScan {
		end := min(2+max(int(binary.BigEndian.Uint16(rest[2:])), 2), len(rest))
		if exif, found := bytes.CutPrefix(rest[4:end], []byte("Exif\x00\x00")); found && rest[1] == exifSegment {
			return tiffOf(exif)
		}
		rest = rest[end:]
	}
	return tiffOf(file)
}

func (t tiff) order() binary.ByteOrder {
	if t[0] == 'I' {
		return binary.LittleEndian
	}
	return binary.BigEndian
}

func (t tiff) short(at int) int {
	if at+2 > len(t) {
		return 0
	}
	return int(t.order().Uint16(t[at:]))
}

func (t tiff) long(at int) int {
	if at+4 > len(t) {
		return 0
	}
	return int(t.order().Uint32(t[at:]))
}

// A directory is a count, that many entries, and the place of the next.
const firstDirectory, entryBytes = 4, 12

// directories returns the place of each page's.
func (t tiff) directories() (places []int) {
	at := t.long(firstDirectory)
	for at > 0 && at < len(t) && len(places) < maxDirectories && !slices.Contains(places, at) {
		places = append(places, at)
		at = t.long(at + 2 + entryBytes*t.short(at))
	}
	return places
}

// startAt makes a page the first, which is the only one that the decoder reads.
func (t tiff) startAt(directory int) { t.order().PutUint32(t[firstDirectory:], uint32(directory)) }

func (t tiff) orientation() int {
	const tag, value = 0x0112, 8
	directory := t.long(firstDirectory)
	for i := range t.short(directory) {
		if entry := directory + 2 + entryBytes*i; t.short(entry) == tag {
			return t.short(entry + value)
		}
	}
	return 0
}
