package windows_test

import (
	"bytes"
	"debug/pe"
	"encoding/binary"
	"errors"
	"testing"
	"unsafe"

	"airlock/conformance/lab"
)

// exports is a PE export directory with one function, and the tables and names that it points to.
type exports struct {
	_                                        [3]uint32
	Library, FirstOrdinal, Functions, Names  uint32
	FunctionTable, NameTable, OrdinalTable   uint32
	FunctionAt, NameAt                       uint32
	Ordinal                                  uint32
	LibraryText, FunctionText, ForwardedText [32]byte
}

// randomDLL returns a bcryptprimitives.dll, without which Go's runtime dies and which Wine 8 lacks. It has no code:
// its ProcessPrng is forwarded to advapi32's RtlGenRandom.
func randomDLL(t *testing.T) []byte {
	t.Helper()
	const fileBlock, page, signatureAt = 0x200, 0x1000, 0x40
	var e exports
	loadedAt := func(offset uintptr) uint32 { return page + uint32(offset) }
	e = exports{
		Library: loadedAt(unsafe.Offsetof(e.LibraryText)), FirstOrdinal: 1, Functions: 1, Names: 1,
		FunctionTable: loadedAt(unsafe.Offsetof(e.FunctionAt)),
		NameTable:     loadedAt(unsafe.Offsetof(e.NameAt)),
		OrdinalTable:  loadedAt(unsafe.Offsetof(e.Ordinal)),
		FunctionAt:    loadedAt(unsafe.Offsetof(e.ForwardedText)), // an address inside the directory means forwarding
		NameAt:        loadedAt(unsafe.Offsetof(e.FunctionText)),
	}
	copy(e.LibraryText[:], "bcryptprimitives.dll")
	copy(e.FunctionText[:], "ProcessPrng")
	copy(e.ForwardedText[:], "advapi32.SystemFunction036")
	size := uint32(binary.Size(e))

	optional := pe.OptionalHeader64{
		Magic: 0x20b, ImageBase: 0x1a0000000, SectionAlignment: page, FileAlignment: fileBlock,
		MajorOperatingSystemVersion: 6, MajorSubsystemVersion: 6, Subsystem: pe.IMAGE_SUBSYSTEM_WINDOWS_CUI,
		SizeOfImage: 2 * page, SizeOfHeaders: fileBlock, DllCharacteristics: pe.IMAGE_DLLCHARACTERISTICS_NX_COMPAT,
		NumberOfRvaAndSizes: 16,
	}
	optional.DataDirectory[pe.IMAGE_DIRECTORY_ENTRY_EXPORT] = pe.DataDirectory{VirtualAddress: page, Size: size}
	header := pe.FileHeader{
		Machine: pe.IMAGE_FILE_MACHINE_AMD64, NumberOfSections: 1, SizeOfOptionalHeader: uint16(binary.Size(optional)),
		Characteristics: pe.IMAGE_FILE_DLL | pe.IMAGE_FILE_EXECUTABLE_IMAGE | pe.IMAGE_FILE_LARGE_ADDRESS_AWARE,
	}
	section := pe.SectionHeader32{
		Name: [8]byte{'.', 'e', 'd', 'a', 't', 'a'}, VirtualAddress: page, VirtualSize: size,
		PointerToRawData: fileBlock, SizeOfRawData: fileBlock,
		Characteristics: pe.IMAGE_SCN_CNT_INITIALIZED_DATA | pe.IMAGE_SCN_MEM_READ,
	}

	var file bytes.Buffer
	var err error
	put := func(offset int, parts ...any) {
		file.Write(make([]byte, offset-file.Len()))
		for _, part := range parts {
			err = errors.Join(err, binary.Write(&file, binary.LittleEndian, part))
		}
	}
	put(0, []byte("MZ"))
	put(signatureAt-4, uint32(signatureAt), []byte("PE\x00\x00"), header, optional, section)
	put(fileBlock, e)
	put(2 * fileBlock)
	lab.Check(t, err)
	return file.Bytes()
}
