package xmltree

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

func TestTextAndAttributes(t *testing.T) {
	root, err := Parse([]byte(`<?xml version="1.0"?><!DOCTYPE a [<!ENTITY e "long">]><p:a xmlns:id="x" id='1' r:id="&lt;2">
		<b>&e; &amp;amp; &#x5B57; a&copy=1 <![CDATA[&amp;]]><!-- no --><br>open</b></stray><c/></p:a>`))
	got := fmt.Sprint(root.Name, "|", root.Attr("id"), "|", root.PrefixedAttr("id"), "|", root.Child("b").Text(), "|", root.Child("c") != nil, err)
	if want := "a|1|<2|&e; &amp; 字 a&copy=1 &amp;open|true <nil>"; got != want {
		t.Errorf("%s, want %s", got, want)
	}
}

func TestStreamedElementsOfAnySizeAreWhole(t *testing.T) {
	source := `<root kept="yes"><rows kept="too">`
	for size := range 80 {
		var attributes strings.Builder
		for i := range size {
			fmt.Fprintf(&attributes, ` a%d="%d"`, i, size)
		}
		source += "<row>" + strings.Repeat("<c"+attributes.String()+">x</c>", size) + "</row>"
	}
	size := 0
	root, err := Stream([]byte(source+"</rows></root>"), 2, func(row *Node) bool {
		for c := range row.All("c") {
			if len(c.attributes) != size || c.Int("a0", -1) != size || c.Int(fmt.Sprint("a", size-1), -1) != size {
				t.Fatalf("row %d has the attributes %v", size, c.attributes)
			}
		}
		if len(row.Text()) != size {
			t.Fatalf("row %d has %q", size, row.Text())
		}
		size++
		return true
	})
	if kept := root.Attr("kept") + root.Child("rows").Attr("kept"); err != nil || size != 80 || kept != "yestoo" {
		t.Error(err, size, kept)
	}
}

func TestADocumentThatDoesNotEndIsAnError(t *testing.T) {
	for source, want := range map[string]error{"": ErrUnfinished, `<a><b c="`: ErrUnfinished, strings.Repeat("<a>", 300): ErrTooDeep} {
		if _, err := Parse([]byte(source)); !errors.Is(err, want) {
			t.Errorf("%.20s: %v", source, err)
		}
	}
}
