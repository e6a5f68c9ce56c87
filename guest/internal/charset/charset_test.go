package charset_test

import (
	"bytes"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"pgregory.net/rapid"

	"airlock/conformance/testkit"
	"airlock/guest/internal/charset"
)

var (
	html  = charset.Declared{HTML: true}
	xml   = charset.Declared{XML: true}
	xhtml = charset.Declared{HTML: true, XML: true}
	plain = charset.Declared{}
)

func encodingName(t *testing.T, data []byte, declared charset.Declared) string {
	enc, _ := charset.Determine(data, declared)
	name, err := htmlindex.Name(enc)
	if err != nil {
		t.Fatal(err)
	}
	return name
}

func TestHTML5LibEncodings(t *testing.T) {
	total := 0
	for _, file := range []string{"tests1.dat", "tests2.dat", "test-yahoo-jp.dat"} {
		for i, block := range bytes.Split(testkit.Data(t, "html5lib-encoding/"+file), []byte("#data\n"))[1:] {
			total++
			data, label, _ := bytes.Cut(block, []byte("\n#encoding\n"))
			want := encodingName(t, nil, charset.Declared{Header: string(bytes.TrimSpace(label))})
			if want == "windows-1252" && !bytes.Contains(data, []byte("8859-1")) && !bytes.Contains(data, []byte("1252")) {
				// The one exception: undeclared text is UTF-8. Where such a case holds a broken
				// declaration of UTF-8, another label shows that it is not obeyed.
				want, data = "utf-8", bytes.ReplaceAll(data, []byte("utf-8"), []byte("koi8-r"))
			}
			if got := encodingName(t, data, html); got != want {
				t.Errorf("%s, case %d: %s, want %s: %.200q", file, i+1, got, want, data)
			}
		}
	}
	if total != 82 {
		t.Errorf("read %d cases, want 82", total)
	}
}

func TestDecode(t *testing.T) {
	padding := strings.Repeat("a", 3000)
	for _, row := range []struct {
		name     string
		declared charset.Declared
		data     string
		ending   string
	}{
		{"meta", html, "<meta charset=\"Shift_JIS\">\x93\xFA\x96\x7B", ">日本"},
		{"http-equiv", html, "<META CONTENT='text/html; CHARSET=gb2312' HTTP-EQUIV=Content-Type>\xD6\xD0", ">中"},
		{"meta after a long head", html, "<title>" + padding + "</title><meta charset=euc-kr>\xC7\xD1", ">한"},
		{"meta inside a late script", html, padding + "<script>'<meta charset=gbk>'</script>é", ">é"},
		{"real meta over one in a script", html, "<script>'<meta charset=gbk>'</script><meta charset=utf-8>é", ">é"},
		{"a script's charset", html, "<script charset=gbk></script>é", ">é"},
		{"meta in plain text", plain, "<meta charset=gbk>é", ">é"},
		{"header", charset.Declared{Header: "gbk"}, "\xD6\xD0\xCE\xC4", "中文"},
		{"four bytes in gbk", charset.Declared{Header: "gb2312"}, "\x95\x32\x82\x36", "𠀀"},
		{"header over meta", charset.Declared{Header: "UTF-8", HTML: true}, "<meta charset=gb2312>中文", ">中文"},
		{"unknown header", charset.Declared{Header: "nonsense", HTML: true}, "<meta charset=gbk>\xD6\xD0", ">中"},
		{"latin1 is windows-1252", charset.Declared{Header: "iso-8859-1"}, "\x93\xE9\x94", "“é”"},
		{"undeclared HTML", html, padding + "日本", "a日本"},
		{"undeclared JSON", plain, `{"` + padding + `":"é"}`, `"é"}`},
		{"undeclared and not UTF-8", plain, "caf\xE9!", "caf\uFFFD!"},
		{"XML declaration", xml, "<?xml version='1.0' encoding='ISO-8859-1'?>\xE9", ">é"},
		{"XML declaration in HTML", html, "<?xml version=\"1.0\" encoding=\"koi8-r\"?>\xD1", ">я"},
		{"XML declaration over meta in XHTML", xhtml, "<?xml version='1.0' encoding='utf-8'?><meta charset='gbk'/>é", ">é"},
		{"UTF-16 declared in ASCII", xml, "<?xml version='1.0' encoding='UTF-16'?>é", ">é"},
	} {
		if got := string(charset.Decode([]byte(row.data), row.declared, false)); !strings.HasSuffix(got, row.ending) {
			t.Errorf("%s: %q does not end in %q", row.name, got[max(0, len(got)-40):], row.ending)
		}
	}
}

func TestByteOrderMarkWinsAndIsDropped(t *testing.T) {
	for _, data := range []string{"\xEF\xBB\xBFé\r\n", "\xFF\xFE\xE9\x00\r\x00\n\x00", "\xFE\xFF\x00\xE9\x00\r\x00\n"} {
		if got := charset.Decode([]byte(data), charset.Declared{Header: "gbk"}, false); string(got) != "é\r\n" {
			t.Errorf("%q gives %q", data, got)
		}
	}
}

func TestACutDropsOnlyTheBrokenCharacter(t *testing.T) {
	const text = "a日本語𠀀b"
	for _, label := range []string{"utf-8", "utf-16le", "gb18030"} {
		enc, _ := htmlindex.Get(label)
		data, err := enc.NewEncoder().Bytes([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		for cut := range len(data) + 1 {
			got := string(charset.Decode(data[:cut], charset.Declared{Header: label}, true))
			kept, _ := enc.NewEncoder().String(got)
			if !strings.HasPrefix(text, got) || cut-len(kept) > 3 {
				t.Errorf("%s cut at %d gives %q", label, cut, got)
			}
		}
	}
}

func TestAnyBytesBecomeValidUTF8(t *testing.T) {
	labels := []string{"", "utf-8", "utf-16be", "shift_jis", "iso-2022-jp", "big5", "gbk", "euc-kr", "replacement", "x-user-defined"}
	starts := []string{"", "\xFF\xFE", "<meta charset=", "<?xml encoding='", "<meta http-equiv=content-type content=charset"}
	testkit.Check(t, func(t *rapid.T) {
		declared := charset.Declared{Header: rapid.SampledFrom(labels).Draw(t, "label"), HTML: rapid.Bool().Draw(t, "html"), XML: rapid.Bool().Draw(t, "xml")}
		data := append([]byte(rapid.SampledFrom(starts).Draw(t, "start")), rapid.SliceOf(rapid.Byte()).Draw(t, "rest")...)
		if got := charset.Decode(data, declared, rapid.Bool().Draw(t, "cut")); !utf8.Valid(got) {
			t.Fatalf("%q gives %q", data, got)
		}
	})
}
