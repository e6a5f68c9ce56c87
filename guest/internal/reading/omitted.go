package reading

import "slices"

// OmittedHeading starts the line that stands before each omitted part.
const OmittedHeading = "# Left out: "

// Omitted is a part that the text proper leaves out. It follows that text, under a heading of [OmittedHeading] and
// its label, so that it has offsets too. Only its label, a search or such an offset leads to it.
type Omitted struct {
	Label   string
	At, End int
}

// end is where the text proper ends.
func (d *Document) end() int {
	if len(d.Omitted) == 0 {
		return len(d.Text)
	}
	return d.Omitted[0].At - len("\n\n")
}

// partAt is the text proper, or the omitted part that holds at. It is empty between two of them.
func (d *Document) partAt(at int) span {
	if at < d.end() || at == 0 {
		return span{0, d.end()}
	}
	if i := slices.IndexFunc(d.Omitted, func(o Omitted) bool { return o.At <= at && at < o.End }); i >= 0 {
		return span{d.Omitted[i].At, d.Omitted[i].End}
	}
	return span{at, at}
}

func (d *Document) labelled(matches func(label string) bool) (found []span) {
	for _, o := range d.Omitted {
		if matches(o.Label) {
			found = append(found, span{o.At, o.End})
		}
	}
	return found
}
