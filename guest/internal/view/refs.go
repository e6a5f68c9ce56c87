package view

import (
	"encoding/binary"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"airlock/guest/internal/page"
	"airlock/guest/internal/prose"
	"airlock/shared/abi"
)

// maxKeptRefs keeps the refs within the memory that the host has for a page.
const maxKeptRefs = 30_000

// Refs numbers a site's controls across snapshots and calls. No number is given twice, and one stays with its control
// only while that means the same: lists reuse their elements for other records.
type Refs struct {
	last    int
	entries []entry
	page    *page.Page
	byNode  map[*page.Node]int
}

type entry struct {
	number  int
	element abi.Element
	// meaning covers the role, the name and the row's record.
	meaning hash
	// twin finds the control again once the page has drawn it anew. It is zero where nothing could prove it the same.
	twin hash
	node *page.Node
}

func rowOf(n *page.Node) *page.Node {
	return n.Closest(func(at *page.Node) bool { return at.Role == "row" || at.Role == "listitem" })
}

// rowHashes covers what tells a row's record, and all its text.
type rowHashes struct {
	row           *page.Node
	record, whole hash
}

// hashRow leaves out of the record its buttons, which come and go, and the figures after its first words, which may
// be live. The first words alone will not do: they may be a state that many records share.
func hashRow(row *page.Node) rowHashes {
	hashes, hasWords := rowHashes{row, newHash(), addText(newHash(), row)}, false
	row.Find(func(n *page.Node) bool {
		if n.Tag != "" || n.Size == 0 {
			return false
		}
		text := strings.TrimSpace(n.Text)
		isWords := strings.ContainsFunc(text, unicode.IsLetter)
		if hasWords && (!isWords || prose.IsDigits(text[:1]) || n.Parent.Role == "button") {
			return false
		}
		hashes.record, hasWords = hashes.record.add(text), hasWords || isWords
		return false
	})
	return hashes
}

func addText(h hash, n *page.Node) hash {
	if n.Tag == "" {
		return h.add(n.Text)
	}
	for child := n.First; child != nil; child = child.Next {
		if child.Size > 0 {
			h = addText(h, child)
		}
	}
	return h
}

func newEntry(n *page.Node, last *rowHashes) entry {
	e := entry{element: n.Element(), node: n, meaning: newHash().add(n.Role)}
	if n.IsField() {
		e.meaning = e.meaning.add(n.Attr("name"))
	} else if n.Role != "row" && !n.Is(page.Picture) {
		e.meaning = addText(e.meaning, n)
	}
	if target := n.Attr("href"); len(target) > 1 && !strings.HasPrefix(target, "javascript:") {
		e.meaning = e.meaning.add(target)
		e.twin = e.meaning
	}
	if row := rowOf(n); row != nil && row.Size > 0 && row.Size <= maxRowText && !n.HasStructure {
		if last.row != row {
			*last = hashRow(row)
		}
		e.meaning ^= last.record
		if e.twin == 0 {
			e.twin = (e.meaning ^ last.whole<<1).add(n.Caption())
			if !n.IsField() || n.IsSwitch() { // what is typed into a field does not make it another
				e.twin = e.twin.add(n.Attr("value"))
			}
			if n.Size == 0 && !n.IsField() { // a row's icons differ only by their names
				e.twin = e.twin.add(n.Name())
			}
		}
	}
	return e
}

// Bind gives each control of a snapshot its old number, or a new one.
func (r *Refs) Bind(p *page.Page) {
	if r == nil || r.page == p {
		return
	}
	var entries []entry
	var row rowHashes
	for n := range p.All {
		if n.HasRef() {
			entries = append(entries, newEntry(n, &row))
		}
	}
	old := make(map[abi.Element]*entry, len(r.entries))
	for i := range r.entries {
		old[r.entries[i].element] = &r.entries[i]
	}
	for i := range entries {
		if known := old[entries[i].element]; known != nil && known.meaning == entries[i].meaning {
			entries[i].number = known.number
			delete(old, known.element)
		}
	}
	if len(old) > 0 {
		r.followTwins(entries, old)
	}
	r.byNode = make(map[*page.Node]int, len(entries))
	for i := range entries {
		if entries[i].number == 0 {
			r.last++
			entries[i].number = r.last
		}
		r.byNode[entries[i].node] = entries[i].number
	}
	// A control that is only hidden, as in a closed menu, keeps its ref for when it shows again.
	if len(old) > 0 {
		for n := range p.All {
			if known := old[n.Element()]; known != nil && !n.HasRef() {
				known.node = nil
				entries = append(entries, *known)
			}
		}
	}
	r.page, r.entries = p, entries
}

// followTwins passes a lost control's number on to its twin, where each is the only one of its kind.
func (r *Refs) followTwins(entries []entry, lost map[abi.Element]*entry) {
	type kind struct {
		document int
		twin     hash
	}
	only := func(all []entry) map[kind]*entry {
		found := map[kind]*entry{}
		for i, e := range all {
			k := kind{e.element.Document, e.twin}
			if _, repeats := found[k]; repeats || e.twin == 0 {
				found[k] = nil
			} else {
				found[k] = &all[i]
			}
		}
		return found
	}
	before := only(r.entries)
	for k, now := range only(entries) {
		if was := before[k]; was != nil && now != nil && now.number == 0 && lost[was.element] != nil {
			now.number = was.number
			delete(lost, was.element)
		}
	}
}

func (r *Refs) prefix(n *page.Node) string {
	if r != nil {
		if number := r.byNode[n]; number != 0 {
			return "[e" + strconv.Itoa(number) + "] "
		}
	}
	return ""
}

// Resolve returns the control of a page that has the ref, or nil. isHidden says that it is there, and does not show.
func (r *Refs) Resolve(p *page.Page, ref string) (control *page.Node, isHidden bool) {
	r.Bind(p)
	number, _ := strconv.Atoi(strings.TrimPrefix(strings.Trim(ref, "[] "), "e")) // no control has the number zero
	at := slices.IndexFunc(r.entries, func(e entry) bool { return e.number == number })
	if at < 0 {
		return nil, false
	}
	return r.entries[at].node, r.entries[at].node == nil
}

// Encode writes the refs for [DecodeRefs]. Of a huge page it keeps the first ones, and those in shown.
func (r *Refs) Encode(shown string) []byte {
	wasShown := map[int]bool{}
	for part := range strings.SplitSeq(shown, "[e") {
		digits, _, _ := strings.Cut(part, "]")
		number, _ := strconv.Atoi(digits) // no control has the number zero
		wasShown[number] = true
	}
	data := binary.AppendVarint(nil, int64(r.last))
	var previous entry
	for i, e := range r.entries {
		if i >= maxKeptRefs && !wasShown[e.number] {
			continue
		}
		data = binary.AppendVarint(data, int64(e.number-previous.number))
		data = binary.AppendVarint(data, int64(e.element.Document-previous.element.Document))
		data = binary.AppendVarint(data, int64(e.element.Node-previous.element.Node))
		data = binary.LittleEndian.AppendUint32(data, uint32(e.meaning))
		data = binary.LittleEndian.AppendUint32(data, uint32(e.twin))
		previous = e
	}
	return data
}

// DecodeRefs reads what [Refs.Encode] wrote. With no data, the numbers start at 1.
func DecodeRefs(data []byte) *Refs {
	d := decoder{data}
	r := &Refs{last: d.number()}
	var e entry
	for len(d.rest) > 0 {
		e.number += d.number()
		e.element.Document += d.number()
		e.element.Node += d.number()
		e.meaning = d.hash()
		e.twin = d.hash()
		r.entries = append(r.entries, e)
	}
	return r
}

// decoder gives zeros once its data has run out.
type decoder struct{ rest []byte }

func (d *decoder) take(size int) []byte {
	size = min(max(size, 0), len(d.rest))
	taken := d.rest[:size]
	d.rest = d.rest[size:]
	return taken
}

func (d *decoder) number() int {
	number, size := binary.Varint(d.rest)
	d.take(max(size, 1))
	return int(number)
}

func (d *decoder) hash() hash {
	var word [4]byte
	copy(word[:], d.take(len(word)))
	return hash(binary.LittleEndian.Uint32(word[:]))
}
