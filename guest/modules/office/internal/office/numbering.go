package office

import (
	"cmp"
	"strconv"
	"strings"

	"airlock/guest/internal/prose"
	"airlock/guest/modules/office/internal/xmltree"
)

const listLevels = 9

// numberedList counts its items, since a file saves no numbers.
type numberedList struct {
	levels [listLevels]listLevel
	// restarts holds the number at which a level starts again, until it has done so.
	restarts map[int]int
	// counts is shared by the lists that continue each other.
	counts *[listLevels]count
}

// listLevel is how the items of a level are marked. The zero value is a plain bullet.
type listLevel struct {
	// format is as Word names it, or "" for a bullet. In label, "%1" is the number of the first level.
	format, label string
	start         int
	// allDigits says that the upper levels are in digits here, whatever their own format.
	allDigits, neverRestarts bool
	// style is the paragraph style that stands for this level.
	style string
}

// numbering holds a Word file's lists by id.
type numbering map[string]*numberedList

type count struct {
	value   int
	started bool
}

func readNumbering(root *xmltree.Node) numbering {
	definitions, byStyle := map[string]*xmltree.Node{}, map[string]*xmltree.Node{}
	for n := range root.All("abstractNum") {
		definitions[n.Attr("abstractNumId")] = n
		if link := n.Child("styleLink"); link != nil {
			byStyle[link.Attr("val")] = n
		}
	}
	lists, counts := numbering{}, map[*xmltree.Node]*[listLevels]count{}
	for n := range root.All("num") {
		definition := definitions[n.Child("abstractNumId").Attr("val")]
		definition = cmp.Or(byStyle[definition.Child("numStyleLink").Attr("val")], definition)
		if counts[definition] == nil {
			counts[definition] = &[listLevels]count{}
		}
		l := &numberedList{counts: counts[definition], restarts: map[int]int{}}
		for level := range definition.All("lvl") {
			l.levels[clampLevel(level.Int("ilvl", 0))] = readLevel(level)
		}
		for override := range n.All("lvlOverride") {
			level := clampLevel(override.Int("ilvl", 0))
			if own := override.Child("lvl"); own != nil {
				l.levels[level] = readLevel(own)
			}
			if start := override.Child("startOverride"); start != nil {
				l.restarts[level] = start.Int("val", 1)
			}
		}
		lists[n.Attr("numId")] = l
	}
	return lists
}

func readLevel(n *xmltree.Node) listLevel {
	level := listLevel{
		format: cmp.Or(n.Child("numFmt").Attr("val"), "decimal"), label: n.Child("lvlText").Attr("val"),
		start: n.Child("start").Int("val", 0), style: n.Child("pStyle").Attr("val"),
		allDigits: isOn(n.Child("isLgl")), neverRestarts: n.Child("lvlRestart").Attr("val") == "0",
	}
	if level.format == "bullet" {
		level.format, level.label = "", bulletLabel(n.Child("rPr", "rFonts").Attr("ascii"), level.label)
	}
	return level
}

func clampLevel(level int) int { return min(max(level, 0), listLevels-1) }

// marker is what stands before an item. A plain bullet has no label.
type marker struct {
	level, number int
	label         string
}

func (m marker) before(content string) string {
	if m.label == "" {
		return content
	}
	return escaped(m.label) + " " + content
}

// next counts a paragraph of a style, and returns false if it is in no list.
func (lists numbering) next(reference listReference, styleID string) (marker, bool) {
	l := lists[reference.id]
	if l == nil {
		return marker{}, false
	}
	level := clampLevel(reference.level)
	for i, definition := range l.levels {
		if reference.level < 0 && styleID != "" && definition.style == styleID {
			level = i
		}
	}
	return l.next(level)
}

// next counts an item, and returns false if its level has neither a number nor a bullet.
func (l *numberedList) next(level int) (marker, bool) {
	const longestLabel = 100
	l.advance(level)
	definition := l.levels[level]
	m := marker{level, l.counts[level].value, prose.Clip(definition.label, longestLabel)}
	if definition.format == "" {
		return m, true
	}
	for i, above := range l.levels[:level+1] {
		format := above.format
		if definition.allDigits {
			format = "decimal"
		}
		m.label = strings.Replace(m.label, "%"+strconv.Itoa(i+1), numeral(l.counts[i].value, format), 1)
	}
	m.label = strings.TrimSpace(m.label)
	return m, m.label != ""
}

func (l *numberedList) advance(level int) {
	for i := range l.counts {
		c := &l.counts[i]
		restart, restarts := l.restarts[i]
		switch {
		case i > level:
			c.started = c.started && l.levels[i].neverRestarts
		case restarts && i == level:
			*c = count{restart, true}
			delete(l.restarts, i)
		case !c.started:
			*c = count{l.levels[i].start, true}
		case i == level:
			c.value++
		}
	}
}

// numeral writes a number in one of Word's formats, or else in digits.
func numeral(number int, format string) string {
	if format == "none" {
		return ""
	}
	digits := strconv.Itoa(number)
	if number < 1 || number >= 4000 {
		return digits
	}
	switch format {
	case "decimalZero":
		return strings.Repeat("0", max(2-len(digits), 0)) + digits
	case "lowerLetter", "upperLetter":
		return inCase(strings.Repeat(string(rune('a'+(number-1)%26)), (number-1)/26+1), format)
	case "lowerRoman", "upperRoman":
		return inCase(roman(number), format)
	case "decimalEnclosedCircle", "decimalEnclosedCircleChinese":
		if number <= 20 {
			return string(rune('①' + number - 1))
		}
	case "chineseCounting", "chineseCountingThousand", "japaneseCounting", "taiwaneseCountingThousand":
		return chinese(digits)
	}
	return digits
}

func inCase(letters, format string) string {
	if strings.HasPrefix(format, "upper") {
		return strings.ToUpper(letters)
	}
	return letters
}

func roman(number int) (text string) {
	values := []int{1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1}
	for i, letters := range strings.Fields("m cm d cd c xc l xl x ix v iv i") {
		text += strings.Repeat(letters, number/values[i])
		number %= values[i]
	}
	return text
}

// chinese takes at most four digits.
func chinese(digits string) (text string) {
	names, units := []rune("零一二三四五六七八九"), []string{"", "十", "百", "千"}
	for i, digit := range digits {
		if digit != '0' {
			text += string(names[digit-'0']) + units[len(digits)-1-i]
		} else if !strings.HasSuffix(text, "零") {
			text += "零"
		}
	}
	if len(digits) == 2 && digits[0] == '1' {
		text = strings.TrimPrefix(text, "一")
	}
	return strings.TrimSuffix(text, "零")
}
