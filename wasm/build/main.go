// Command build compiles Go packages to Wasm and meters them. The same source and Go release always give
// the same bytes.
//
//	go run ./wasm/build -o FILE.wasm [-s2 FILE] [-modules DIR] PACKAGE
package main

import (
	"errors"
	"flag"
	"log"

	"github.com/klauspost/compress/s2"
)

func main() {
	log.SetFlags(0)
	output := flag.String("o", "airlock.wasm", "the file to write")
	compressed := flag.String("s2", "", "a file to write a compressed copy to")
	modules := flag.String("modules", "", "a folder to write the separate modules to, compressed")
	flag.Parse()
	if flag.NArg() != 1 {
		log.Fatal("usage: build -o FILE.wasm [-s2 FILE] [-modules DIR] PACKAGE")
	}
	guest := target{source: goPackage(flag.Arg(0)), outputs: []file{{path: *output}}}
	if *compressed != "" {
		encode := func(module []byte) []byte { return s2.EncodeBetter(nil, module) }
		guest.outputs = append(guest.outputs, file{*compressed, encode})
	}
	err := guest.build()
	if *modules != "" {
		err = errors.Join(err, buildModules(*modules))
	}
	if err != nil {
		log.Fatal(err)
	}
}
