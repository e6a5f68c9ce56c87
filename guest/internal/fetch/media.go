package fetch

import (
	"path"
	"slices"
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
	for word := range strings.FieldsFuncSeq(strings.ToLower(header), func(r rune) bool {
		return r == ';' || r == ',' || r == ' '
	}) {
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
	return strings.HasPrefix(m.essence, "text/") || m.isXML() || strings.HasSuffix(m.essence, "+json") ||
		strings.HasSuffix(m.essence, "+yaml")
}

// isMarkdown says whether lines that start with "#" are headings. Servers give Markdown files as plain text.
func (m mediaType) isMarkdown(u *weburl.URL) bool {
	switch m.essence {
	case "text/markdown", "text/x-markdown":
		return true
	case "text/plain":
		return slices.Contains([]string{"", ".md", ".mdx", ".markdown", ".txt"}, strings.ToLower(path.Ext(u.Path)))
	}
	return false
}

// byBytes corrects the declared type by the sniffed one, which is empty if the host does not sniff.
func (m mediaType) byBytes(sniffed string) mediaType {
	// No server gives text these types for want of a better one, as it does video/mp2t to TypeScript.
	family, _, _ := strings.Cut(m.essence, "/")
	isDeliberate := family == "image" || family == "audio" || family == "font" || m.essence == "application/zip"
	if sniffed == "application/pdf" || !m.isText() && !isDeliberate && strings.HasPrefix(sniffed, "text/") {
		m.essence = sniffed
	}
	return m
}

// refusal says why a body is not returned. converts says that the host reads documents.
func refusal(u *weburl.URL, m mediaType, converts bool) error {
	what := "no content type"
	if m.essence != "" {
		what = "the content type " + m.essence
	}
	types := "text, HTML, JSON, XML, JavaScript and YAML"
	if converts {
		types = "text, HTML, JSON, XML, PDF, Office, OpenDocument, EPUB, PNG, JPEG, GIF, WebP and TIFF"
	}
	return fault.New(fault.UnsupportedType, "content-type", "%s answered with %s", u.Origin(), what).
		Fix("Only %s are returned. Look for an HTML or text version of it.", types)
}
