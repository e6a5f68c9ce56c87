package office

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"io"
	"net/url"
	"path"
	"strings"

	"airlock/guest/internal/charset"
	"airlock/guest/modules/office/internal/xmltree"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

// A few kilobytes of zip can unpack to gigabytes.
const (
	maxPartBytes     = 96 << 20
	maxUnpackedBytes = 256 << 20
	// maxTreeTags bounds a part that is held whole, so that its tree fits the module's memory.
	maxTreeTags = 2_000_000
)

// archive is the zip file. After its first error, which fails the conversion, it has no more parts to read.
type archive struct {
	// files are by name in lower case, since a reference may differ in case.
	files    map[string]*zip.File
	unpacked int
	err      error
}

func unreadable(reason, format string, args ...any) *fault.Error {
	return fault.New(fault.UnsupportedType, reason, format, args...)
}

func damaged(cause any) error {
	return unreadable(abi.ReasonDamaged, "this file is damaged: %.300v", cause).
		Fix("Its download may have been cut short. Fetch it again, or look for another copy.")
}

func tooLarge() error {
	const message = "this file unpacks to more than the limit of %d MB for a part, or %d MB in all"
	return fault.New(fault.TooLarge, abi.ReasonTooLarge, message, maxPartBytes>>20, maxUnpackedBytes>>20).
		Fix("Look for a smaller export of it, or ask for one sheet or a few slides with pages.")
}

func overLimit(format string, args ...any) error {
	return fault.New(fault.TooLarge, abi.ReasonTooLarge, "this file is over the limit of "+format, args...).
		Fix("Look for a smaller export of it, or for a PDF or CSV version.")
}

func encrypted() error {
	return unreadable(abi.ReasonPassword, "this file is encrypted, by a password or by rights management").
		Fix("Airlock opens no encrypted file. Ask the user for a copy without the protection.")
}

func openArchive(data []byte) (*archive, error) {
	if !bytes.HasPrefix(data, []byte("PK")) {
		return nil, unreadable(abi.ReasonOtherType, "this is not an Office file: it starts with %+.20q", data).
			Fix("The server may have sent an error or a sign-in page under the file's type.")
	}
	reader, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, damaged("its zip directory is missing or malformed")
	}
	a := &archive{files: map[string]*zip.File{}}
	for _, file := range reader.File {
		a.files[strings.ToLower(strings.TrimPrefix(strings.ReplaceAll(file.Name, `\`, "/"), "/"))] = file
	}
	return a, nil
}

func (a *archive) fail(err error) { a.err = cmp.Or(a.err, err) }

// part is a file of the archive. A nil part is one that nothing refers to, and is empty.
type part struct {
	archive *archive
	name    string
	// relations is read at first use.
	relations []relation
	byID      map[string]relation
	// made is the content of a part that was translated from another format, and madeParts are its relations.
	made      []byte
	madeParts map[string][]*part
}

type relation struct {
	kind, target string
	external     bool
}

func (a *archive) part(name string) *part { return &part{archive: a, name: name} }

// kindOf returns the name of a part's root element.
func (a *archive) kindOf(p *part) string {
	const enough = 16 << 10
	data, _ := p.start(enough)
	if root, _ := xmltree.Parse(data); root != nil {
		return root.Name
	}
	return ""
}

// start returns up to limit bytes of the part as UTF-8, and whether that is all of it.
func (p *part) start(limit int) (data []byte, whole bool) {
	if p == nil || p.archive.err != nil {
		return nil, true
	}
	if p.made != nil {
		return p.made, true
	}
	a, file := p.archive, p.archive.files[strings.ToLower(p.name)]
	if file == nil {
		a.fail(damaged("it lacks its part " + url.PathEscape(path.Base(p.name))))
		return nil, true
	}
	// Package zip holds a part to the size that it declares.
	size := int(min(file.UncompressedSize64, uint64(limit)))
	whole = uint64(size) == file.UncompressedSize64
	a.unpacked += size
	if a.unpacked > maxUnpackedBytes {
		a.fail(tooLarge())
		return nil, true
	}
	data = make([]byte, size, size+1) // the lexer copies what has no room for its end mark
	reader, err := file.Open()
	if err == nil {
		_, err = io.ReadFull(reader, data)
	}
	if err == nil && whole {
		_, err = io.CopyN(io.Discard, reader, 1) // the checksum is compared at the end
		if errors.Is(err, io.EOF) {
			err = nil
		}
	}
	if err != nil {
		a.fail(damaged(err))
		return nil, true
	}
	return charset.Decode(data, charset.Declared{XML: true}, !whole), whole
}

func (p *part) size() uint64 {
	if file := p.archive.files[strings.ToLower(p.name)]; file != nil {
		return file.UncompressedSize64
	}
	return 0
}

// all returns the whole part.
func (p *part) all() []byte {
	if p != nil && p.size() > maxPartBytes {
		p.archive.fail(tooLarge())
	}
	data, _ := p.start(maxPartBytes)
	return data
}

// stream is [xmltree.Stream] on the whole part.
func (p *part) stream(depth int, visit func(*xmltree.Node) bool) *xmltree.Node {
	if p == nil {
		return nil
	}
	data := p.all()
	if visit == nil && !p.archive.fitsTree(data) {
		return nil
	}
	root, err := xmltree.Stream(data, depth, visit)
	if err != nil {
		p.archive.fail(damaged(err))
	}
	return root
}

func (p *part) tree() *xmltree.Node { return p.stream(-1, nil) }

func (a *archive) fitsTree(data []byte) bool {
	if bytes.Count(data, []byte("<")) > maxTreeTags {
		a.fail(overLimit("%d million XML tags in one part", maxTreeTags/1_000_000))
	}
	return a.err == nil
}

// optional returns a part by its name, or nil if the archive lacks it.
func (a *archive) optional(name string) *part {
	if p := a.part(name); p.size() > 0 {
		return p
	}
	return nil
}

func (p *part) readRelations() {
	if p.byID != nil {
		return
	}
	p.byID = map[string]relation{}
	dir, file := path.Split(p.name)
	listing := p.archive.part(dir + "_rels/" + file + ".rels")
	if listing.size() == 0 {
		return
	}
	listing.stream(1, func(n *xmltree.Node) bool {
		r := relation{kind: path.Base(n.Attr("Type")), target: n.Attr("Target")}
		r.external = n.Attr("TargetMode") == "External"
		if !r.external {
			r.target = p.archive.resolve(dir, r.target)
		}
		p.relations, p.byID[n.Attr("Id")] = append(p.relations, r), r
		return true
	})
}

func (a *archive) resolve(dir, target string) string {
	target = strings.ReplaceAll(target, `\`, "/")
	if strings.HasPrefix(target, "/") {
		dir = ""
	}
	name := path.Join("/", dir, target)[1:]
	if decoded, err := url.PathUnescape(name); err == nil && a.files[strings.ToLower(name)] == nil {
		return decoded
	}
	return name
}

// allRelated returns the parts of a kind, such as "header", that p refers to and the archive has.
func (p *part) allRelated(kind string) (parts []*part) {
	if p == nil {
		return nil
	}
	if p.made != nil {
		return p.madeParts[kind]
	}
	p.readRelations()
	for _, r := range p.relations {
		if target := p.archive.part(r.target); r.kind == kind && !r.external && target.size() > 0 {
			parts = append(parts, target)
		}
	}
	return parts
}

func (p *part) related(kind string) *part {
	if parts := p.allRelated(kind); len(parts) > 0 {
		return parts[0]
	}
	return nil
}

// byReference returns the part that an r:id names.
func (p *part) byReference(id string) *part {
	p.readRelations()
	if r, found := p.byID[id]; found && !r.external {
		return p.archive.part(r.target)
	}
	return nil
}

// link returns the outside address that an r:id names.
func (p *part) link(id string) string {
	p.readRelations()
	if r := p.byID[id]; r.external {
		return r.target
	}
	return ""
}
