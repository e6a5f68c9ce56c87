package abi_test

import (
	"testing"

	"airlock/shared/abi"
)

func TestTheTableChoosesAConverter(t *testing.T) {
	const (
		xlsx   = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
		binary = "application/octet-stream"
		zip    = "PK\x03\x04"
	)
	for _, c := range []struct{ mediaType, name, head, want string }{
		{"application/pdf", "/a", "%PDF-1.7", abi.TypePDF},
		{"application/pdf", "/a", "cut off", abi.TypePDF},
		{binary, "/a", "\r\n%PDF-1.4", abi.TypePDF},
		{"", "/a", "%PDF-1.4", abi.TypePDF},
		{"text/html", "/a", "%PDF-1.4", abi.TypePDF},
		{xlsx, "/a", "%PDF-1.4", abi.TypePDF},
		{"text/plain", "/a.pdf", "A PDF starts with %PDF-", ""},
		{xlsx, "/export", zip, abi.TypeOffice},
		{"application/vnd.ms-excel.sheet.macroenabled.12", "/export", zip, abi.TypeOffice},
		{binary, "/Report.DOCX", zip, abi.TypeOffice},
		{"application/zip", "/export", zip + "....[Content_Types].xml", abi.TypeOffice},
		{"application/msword", "/a.doc", "\xD0\xCF\x11\xE0", abi.TypeOffice},
		{"application/vnd.oasis.opendocument.text", "/a", zip, abi.TypeOffice},
		{binary, "/export", zip + "....mimetypeapplication/vnd.oasis.opendocument.spreadsheet", abi.TypeOffice},
		{"application/epub+zip", "/a", zip, abi.TypeOffice},
		{"application/zip", "/Book.epub", zip, abi.TypeOffice},
		{"application/vnd.ms-excel", "/a.csv", "id,name", ""},
		{"application/zip", "/source.zip", zip + "....src/main.go", ""},
		{"text/html", "/a.docx", "<html>", ""},
		{"application/rss+xml", "/a", "", abi.TypeFeed},
		{"text/xml", "/a", "\ufeff<?xml version='1.0'?>\n<?xml-stylesheet href='a'?><!-- a > b -->\n<rss>", abi.TypeFeed},
		{"application/xml", "/a", `<feed xmlns="http://www.w3.org/2005/Atom">`, abi.TypeFeed},
		{"application/xml", "/a", `<feedback><rss/></feedback>`, ""},
		{"application/xml", "/a", `<!-- never closed`, ""},
		{"text/plain", "/main/Intro.ipynb", "{\n \"cells\": [", abi.TypeNotebook},
		{"text/html", "/blob/Intro.ipynb", "<html>", ""},
		{"application/json", "/grid", `{"cells": []}`, ""},
		{"image/png", "/a.png", "\x89PNG", ""},
		{"image/jpeg", "/a.jpg", "\x89PNG\r\n\x1a\n", abi.TypeImage},
	} {
		if got, found := abi.DocumentTypeOf(c.mediaType, c.name, []byte(c.head)); got.Name != c.want || found != (c.want != "") {
			t.Errorf("%q %s %q: %q, want %q", c.mediaType, c.name, c.head, got.Name, c.want)
		}
	}
	for mediaType, want := range map[string]bool{xlsx: true, binary: true, "": true, "video/mp4": false, "text/xml": false} {
		if abi.MayBeDocument(mediaType) != want {
			t.Errorf("MayBeDocument(%q) is not %t", mediaType, want)
		}
	}
}
