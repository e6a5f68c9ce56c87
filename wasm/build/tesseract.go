package main

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"io"
	"slices"

	"airlock/wasm/internal/meter"
)

var (
	tesseractEngine = npmFile{
		"tesseract.js-core", "7.0.0", "tesseract-core-simd-lstm.wasm",
		"34e8d50cac216427d86bf397d610fdd9f49492539bbcdfbfccc4eda20c810bea",
	}
	// tesseractLanguages are in the order in which the ocr module numbers them.
	tesseractLanguages = []npmFile{{
		"@tesseract.js-data/eng", "1.0.0", "4.0.0_best_int/eng.traineddata.gz",
		"45b4cb346724ac1774f1c36f42f182b887bcdb28ebe63e6fff90ac41f3fcff91",
	}, {
		"@tesseract.js-data/chi_sim", "1.0.0", "4.0.0_best_int/chi_sim.traineddata.gz",
		"b8a23f10c7de500891eb458a8adc9cc58ab7f242f08b7d149f5e9aea4ad5db7c",
	}}
)

// The engine's names are minified anew in each version. Its tesseract-core-simd-lstm.js says what they mean.
var (
	tesseractImports = map[string]string{
		"n": "openat", "E": "fd_seek", "o": "fd_read", "R": "proc_exit", "M": "clock_time_get",
		"L": "emscripten_date_now", "u": "emscripten_resize_heap",
	}
	tesseractExports = map[string]string{
		"T": "memory", "U": "_initialize", "xf": "malloc", "wf": "free",
		"Kc": "New", "ad": "Init", "Tc": "SetVariable", "gd": "SetPageSegMode", "ld": "SetImage",
		"nd": "SetSourceResolution", "Cd": "AnalyseLayout", "Ld": "GetTSVText",
		"ab": "Next", "fb": "BoundingBox",
	}
)

// tesseractProduct is the index of matrixDotVector, the only function that has i32x4.dot_i16x8_s.
const tesseractProduct = 3376

// tesseract is the OCR engine as Tesseract.js builds it, with its languages inside.
type tesseract struct{}

// identity is empty, since the builder holds the hashes, and is part of every stamp.
func (tesseract) identity() ([]byte, error) { return nil, nil }

func (tesseract) module(string) ([]byte, error) {
	cache, err := npmCache()
	if err != nil {
		return nil, err
	}
	engine, err := tesseractEngine.read(cache)
	if err != nil {
		return nil, err
	}
	extras := meter.Extras{Imports: tesseractImports, Exports: tesseractExports, Product: tesseractProduct}
	for _, language := range tesseractLanguages {
		data, err := readLanguage(language, cache)
		if err != nil {
			return nil, err
		}
		extras.Files = append(extras.Files, data)
	}
	return meter.Library(engine, extras)
}

func readLanguage(file npmFile, cache string) ([]byte, error) {
	zipped, err := file.read(cache)
	if err != nil {
		return nil, err
	}
	unzipped, err := gzip.NewReader(bytes.NewReader(zipped))
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(unzipped)
	if err != nil {
		return nil, err
	}
	// The settings ask for a second language, for vertical text. The word lists would add 2 MB to the binary.
	const settings, wordList = 0, 19
	return withoutParts(data, settings, wordList), nil
}

// withoutParts rewrites a traineddata file, which is a count, each part's offset or -1, and the parts.
func withoutParts(data []byte, dropped ...int) []byte {
	const absent = ^uint64(0)
	order := binary.LittleEndian
	parts := make([][]byte, order.Uint32(data))
	rest := data
	for i := range slices.Backward(parts) {
		if offset := order.Uint64(data[4+8*i:]); offset != absent {
			rest, parts[i] = rest[:offset], rest[offset:]
		}
	}
	out := slices.Clone(rest)
	for i, part := range parts {
		offset := absent
		if part != nil && !slices.Contains(dropped, i) {
			offset, out = uint64(len(out)), append(out, part...)
		}
		order.PutUint64(out[4+8*i:], offset)
	}
	return out
}
