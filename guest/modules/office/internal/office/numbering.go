package office

import (
	"cmp"
	"strconv"
	"strings"

	"airlock/guest/modules/office/internal/xmltree"
)

const listLevels = 9

// numbering holds a text document's lists by id. Word saves no numbers, so they are counted here.
type numbering map[string]*numberedList

type numberedList struct {
	levels [listLevels]*xmltree.Node
	// restarts holds the number at which a level starts again, until it has done so.
	restarts map[int]int
	// counts is shared by the lists of one definition, which continue each other.
	counts *[listLevels]count
}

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
			l.levels[clampLevel(level.Int("ilvl", 0))] = level
		}
		for override := range n.All("lvlOverride") {
			level := clampLevel(override.Int("ilvl", 0))
			l.levels[level] = cmp.Or(override.Child("lvl"), l.levels[level])
			if start := override.Child("startOverride"); start != nil {
				l.restarts[level] = start.Int("val", 1)
			}
		}
		lists[n.Attr("numId")] = l
	}
	return lists
}

func clampLevel(level int) int { return min(max(level, 0), listLevels-1) }

// marker is what stands before an item. A bullet has no label.
type marker struct {
	level, number int
	label         string
}

// next counts a paragraph of a style, and returns false if it is in no list.
func (lists numbering) next(reference listReference, styleID string) (marker, bool) {
	l := lists[reference.id]
	if l == nil {
		return marker{}, false
	}
	level := clampLevel(reference.level)
	for i, definition := range l.levels {
		if reference.level < 0 && styleID != "" && definition.Child("pStyle").Attr("val") == styleID {
			level = i
		}
	}
	l.advance(level)
	m, definition := marker{level: level, number: l.counts[level].value}, l.levels[level]
	if definition == nil || definition.Child("numFmt").Attr("val") == "bullet" {
		return m, true
	}
	m.label = definition.Child("lvlText").Attr("val")
	for i, above := range l.levels[:level+1] {
		format := above.Child("numFmt").Attr("val")
		if isOn(definition.Child("isLgl")) {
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
			c.started = c.started && l.levels[i].Child("lvlRestart").Attr("val") == "0"
		case restarts && i == level:
			*c = count{restart, true}
			delete(l.restarts, i)
		case !c.started:
			*c = count{l.levels[i].Child("start").Int("val", 0), true}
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
