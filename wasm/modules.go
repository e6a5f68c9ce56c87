package wasm

import (
	"embed"
	"strings"

	"github.com/klauspost/compress/zstd"
)

//go:embed modules
var moduleFiles embed.FS

// Modules returns the separate modules by name, for host.Options: the converters of documents, and the engine
// of proxy scripts. Each is read and decompressed only when its function is called.
func Modules() map[string]func() ([]byte, error) {
	modules := map[string]func() ([]byte, error){}
	entries, _ := moduleFiles.ReadDir("modules") // the compiler has seen to it that the folder exists
	for _, entry := range entries {
		if name, isModule := strings.CutSuffix(entry.Name(), ".wasm.zst"); isModule {
			modules[name] = func() ([]byte, error) { return decompress("modules/" + entry.Name()) }
		}
	}
	return modules
}

func decompress(file string) ([]byte, error) {
	compressed, err := moduleFiles.ReadFile(file)
	if err != nil {
		return nil, err
	}
	decoder, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	defer decoder.Close()
	return decoder.DecodeAll(compressed, nil)
}
