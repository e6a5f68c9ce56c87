//go:build wasip1

package tesseract

// Tesseract's TessBaseAPI and PageIterator, under the names that wasm/build gives them. Handles and addresses are
// places in its memory, which only load and store can reach.

//go:wasmimport tesseract New
func newAPI() uint32

//go:wasmimport tesseract Init
func initAPI(api, folder, language uint32, mode int32) int32

//go:wasmimport tesseract SetVariable
func setVariable(api, name, value uint32) int32

//go:wasmimport tesseract SetPageSegMode
func setSegmentation(api uint32, mode int32)

//go:wasmimport tesseract SetImage
func setImage(api, pixels uint32, width, height, pixelBytes, rowBytes, orientation int32, angle float32)

//go:wasmimport tesseract SetSourceResolution
func setResolution(api uint32, dpi int32)

//go:wasmimport tesseract AnalyseLayout
func analyseLayout(api uint32) (iterator uint32)

//go:wasmimport tesseract GetTSVText
func recognise(api uint32, page int32) (table uint32)

//go:wasmimport tesseract Next
func next(iterator uint32, level int32) int32

//go:wasmimport tesseract BoundingBox
func boundingBox(iterator uint32, level int32, left, top, right, bottom uint32) int32

//go:wasmimport tesseract malloc
func malloc(size uint32) uint32

//go:wasmimport tesseract free
func free(address uint32)

//go:wasmimport tesseract airlock_load
func load(address uint32) uint64

//go:wasmimport tesseract airlock_store
func store(address uint32, value uint64)
