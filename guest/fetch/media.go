package fetch

import (
	"strings"

	"airlock/shared/fault"
	"airlock/shared/weburl"
)

type mediaType struct {
	// header is the Content-Type as sent, made safe to show.
	header  string
	essence string
	charset string
}

func parseMediaType(header string) mediaType {
	header = strings.Map(func(r rune) rune {
		if r < ' ' || r > '~' {
			return -1
		}
		return r
	}, header[:min(len(header), 200)])
	// Servers repeat the value, repeat the charset and add stray words; at each, mime.ParseMediaType loses the charset.
	media := mediaType{header: header}
	for word := range strings.FieldsFuncSeq(strings.ToLower(header), func(r rune) bool { return r == ';' || r == ',' || r == ' ' }) {
		label, isCharset := strings.CutPrefix(word, "charset=")
		switch {
		case media.essence == "":
			media.essence = word
		case isCharset && media.charset == "":
			media.charset = strings.Trim(label, `"'`)
		}
	}
	return media
}

func (m mediaType) isHTML() bool {
	return m.essence == "text/html" || m.essence == "application/xhtml+xml"
}

func (m mediaType) isXML() bool {
	return strings.HasSuffix(m.essence, "/xml") || strings.HasSuffix(m.essence, "+xml")
}

func (m mediaType) isText() bool {
	switch m.essence {
	case "application/json", "application/x-ndjson", "application/jsonl", "application/javascript",
		"application/x-javascript", "application/ecmascript", "application/yaml", "application/x-yaml":
		return true
	}
	return strings.HasPrefix(m.essence, "text/") || m.isXML() || strings.HasSuffix(m.essence, "+json") || strings.HasSuffix(m.essence, "+yaml")
}

func (m mediaType) refusal(u *weburl.URL) error {
	what := "no content type"
	if m.essence != "" {
		what = "the content type " + m.essence
	}
	return fault.New(fault.UnsupportedType, "content-type", "%s answered with %s", u.Origin(), what).
		Fix("Only text, HTML, JSON, XML, JavaScript and YAML are returned. Look for an HTML or text version of it.")
}
