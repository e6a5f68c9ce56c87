// Package compound reads what Office's old binary formats share: call [Open] for a file's streams, and read their
// [Bytes] in a function that defers [Catch].
package compound

import (
	"bytes"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/richardlehane/mscfb"

	"airlock/guest/internal/charset"
)

// Signature is how such a file starts.
const Signature = "\xD0\xCF\x11\xE0"

// The ways in which a file is not read, although it is not damaged.
var (
	ErrEncrypted = errors.New("it is encrypted")
	ErrTooOld    = errors.New("it is in a format from before 1997")
	ErrTooLarge  = errors.New("it is too large")
)

// File is a small file system. Only its top folder matters here.
type File struct {
	streams map[string]*mscfb.File
	size    int
}

// Open reads the directory.
func Open(data []byte) (*File, error) {
	reader, err := mscfb.New(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	f := &File{streams: map[string]*mscfb.File{}, size: len(data)}
	for _, stream := range reader.File {
		if len(stream.Path) == 0 {
			f.streams[strings.ToLower(stream.Name)] = stream
		}
	}
	return f, nil
}

// Has reports whether there is a stream of this name, in any case.
func (f *File) Has(name string) bool { return f.streams[strings.ToLower(name)] != nil }

// Stream returns a stream, or nothing if there is none. Each can be read once.
func (f *File) Stream(name string) Bytes {
	stream := f.streams[strings.ToLower(name)]
	if stream == nil {
		return nil
	}
	if stream.Size > int64(f.size) {
		Fail(errShort)
	}
	// The time of one read grows with the square of its length.
	const step = 32 << 10
	data := make([]byte, stream.Size)
	for at := 0; at < len(data); at += step {
		if _, err := io.ReadFull(stream, data[at:min(at+step, len(data))]); err != nil {
			Fail(err)
		}
	}
	return data
}

// Summary returns the title and the author, as far as they can be read.
func (f *File) Summary() (title, author string) {
	const codePageID, titleID, authorID, textType = 1, 2, 4, 0x1E
	var ignored error
	defer Catch(&ignored)
	stream := f.Stream("SummaryInformation")
	set := stream.From(stream.U32(44))
	values := map[int]Bytes{}
	for i := range min(set.U32(4), 64) {
		values[set.U32(8+8*i)] = set.From(set.U32(12 + 8*i))
	}
	declared := charset.Declared{Header: charsetOf(values[codePageID].U16(4))}
	text := func(value Bytes) string {
		if value == nil || value.U16(0) != textType {
			return ""
		}
		decoded, _, _ := strings.Cut(string(charset.Decode(value.Slice(8, value.U32(4)), declared, false)), "\x00")
		return decoded
	}
	return text(values[titleID]), text(values[authorID])
}

func charsetOf(codePage int) string {
	named := map[int]string{
		932: "shift_jis", 936: "gbk", 949: "euc-kr", 950: "big5", 1200: "utf-16le", 10000: "macintosh", 65001: "utf-8",
	}
	if name, found := named[codePage]; found {
		return name
	}
	return "windows-" + strconv.Itoa(codePage)
}
