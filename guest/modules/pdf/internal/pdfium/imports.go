//go:build wasip1

package pdfium

// PDFium's C interface. Handles and addresses are places in its memory, which only load and store can reach.

//go:wasmimport pdfium FPDF_InitLibrary
func initLibrary()

//go:wasmimport pdfium FPDF_LoadMemDocument
func loadDocument(data, size, password uint32) uint32

//go:wasmimport pdfium FPDF_GetLastError
func lastError() int32

//go:wasmimport pdfium FPDF_DocumentHasValidCrossReferenceTable
func hasValidCrossReferences(document uint32) int32

//go:wasmimport pdfium FPDF_GetPageCount
func pageCount(document uint32) int32

//go:wasmimport pdfium FPDF_GetMetaText
func metaText(document, tag, buffer, size uint32) uint32

//go:wasmimport pdfium FPDFBookmark_GetFirstChild
func firstBookmark(document, parent uint32) uint32

//go:wasmimport pdfium FPDFBookmark_GetNextSibling
func nextBookmark(document, bookmark uint32) uint32

//go:wasmimport pdfium FPDFBookmark_GetTitle
func bookmarkTitle(bookmark, buffer, size uint32) uint32

//go:wasmimport pdfium FPDFBookmark_GetDest
func bookmarkDestination(document, bookmark uint32) uint32

//go:wasmimport pdfium FPDFDest_GetDestPageIndex
func destinationPage(document, destination uint32) int32

//go:wasmimport pdfium FPDF_GetPageSizeByIndexF
func pageSize(document uint32, index int32, size uint32) int32

//go:wasmimport pdfium FPDF_LoadPage
func loadPage(document uint32, index int32) uint32

//go:wasmimport pdfium FPDF_ClosePage
func closePage(page uint32)

//go:wasmimport pdfium FPDF_GetPageBoundingBox
func pageBox(page, rectangle uint32) int32

//go:wasmimport pdfium FPDFPage_Flatten
func flatten(page uint32, usage int32) int32

//go:wasmimport pdfium FPDFPage_GetAnnotCount
func annotationCount(page uint32) int32

//go:wasmimport pdfium FPDFPage_GetAnnot
func openAnnotation(page uint32, index int32) uint32

//go:wasmimport pdfium FPDFPage_CloseAnnot
func closeAnnotation(annotation uint32)

//go:wasmimport pdfium FPDFAnnot_GetSubtype
func annotationType(annotation uint32) int32

//go:wasmimport pdfium FPDFAnnot_GetRect
func annotationBox(annotation, rectangle uint32) int32

//go:wasmimport pdfium FPDFAnnot_GetLink
func annotationLink(annotation uint32) uint32

//go:wasmimport pdfium FPDFLink_GetAction
func linkAction(link uint32) uint32

//go:wasmimport pdfium FPDFAction_GetURIPath
func actionAddress(document, action, buffer, size uint32) uint32

//go:wasmimport pdfium FPDFText_LoadPage
func loadText(page uint32) uint32

//go:wasmimport pdfium FPDFText_ClosePage
func closeText(text uint32)

//go:wasmimport pdfium FPDFText_CountChars
func charCount(text uint32) int32

//go:wasmimport pdfium FPDFText_GetUnicode
func charCode(text uint32, index int32) int32

//go:wasmimport pdfium FPDFText_GetTextObject
func charObject(text uint32, index int32) uint32

//go:wasmimport pdfium FPDFText_GetLooseCharBox
func charBox(text uint32, index int32, rectangle uint32) int32

//go:wasmimport pdfium FPDFText_GetCharOrigin
func charOrigin(text uint32, index int32, x, y uint32) int32

//go:wasmimport pdfium FPDFText_GetMatrix
func charMatrix(text uint32, index int32, matrix uint32) int32

//go:wasmimport pdfium FPDFText_GetFontSize
func charSize(text uint32, index int32) float64

//go:wasmimport pdfium FPDFText_HasUnicodeMapError
func charIsUnmapped(text uint32, index int32) int32

//go:wasmimport pdfium FPDFTextObj_GetFont
func textFont(object uint32) uint32

//go:wasmimport pdfium FPDFTextObj_GetTextRenderMode
func textRenderMode(object uint32) int32

//go:wasmimport pdfium FPDFTextObj_SetTextRenderMode
func setTextRenderMode(object uint32, mode int32) int32

//go:wasmimport pdfium FPDFFont_GetIsEmbedded
func fontIsEmbedded(font uint32) int32

//go:wasmimport pdfium FPDFFont_GetBaseFontName
func fontName(font, buffer, size uint32) uint32

//go:wasmimport pdfium FPDFFont_GetFlags
func fontFlags(font uint32) int32

//go:wasmimport pdfium FPDFPage_CountObjects
func objectCount(page uint32) int32

//go:wasmimport pdfium FPDFPage_GetObject
func pageObject(page uint32, index int32) uint32

//go:wasmimport pdfium FPDFFormObj_CountObjects
func formObjectCount(form uint32) int32

//go:wasmimport pdfium FPDFFormObj_GetObject
func formObject(form uint32, index int32) uint32

//go:wasmimport pdfium FPDFPageObj_GetType
func objectType(object uint32) int32

//go:wasmimport pdfium FPDFPageObj_GetMatrix
func objectMatrix(object, matrix uint32) int32

//go:wasmimport pdfium FPDFPageObj_SetMatrix
func setObjectMatrix(object, matrix uint32) int32

//go:wasmimport pdfium FPDFPageObj_GetBounds
func objectBounds(object, left, bottom, right, top uint32) int32

//go:wasmimport pdfium FPDFPageObj_SetStrokeWidth
func setStrokeWidth(object uint32, width float32) int32

//go:wasmimport pdfium FPDFPageObj_GetFillColor
func fillColor(object, red, green, blue, alpha uint32) int32

//go:wasmimport pdfium FPDFPath_GetDrawMode
func drawMode(path, fill, stroke uint32) int32

//go:wasmimport pdfium FPDFPath_CountSegments
func segmentCount(path uint32) int32

//go:wasmimport pdfium FPDFPath_GetPathSegment
func pathSegment(path uint32, index int32) uint32

//go:wasmimport pdfium FPDFPathSegment_GetPoint
func segmentPoint(segment, x, y uint32) int32

//go:wasmimport pdfium FPDFPathSegment_GetType
func segmentType(segment uint32) int32

//go:wasmimport pdfium FPDF_GetFormType
func formType(document uint32) int32

//go:wasmimport pdfium FPDFDOC_InitFormFillEnvironment
func initForm(document, callbacks uint32) uint32

//go:wasmimport pdfium FPDFDoc_GetAttachmentCount
func attachmentCount(document uint32) int32

//go:wasmimport pdfium FPDFDoc_GetAttachment
func attachment(document uint32, index int32) uint32

//go:wasmimport pdfium FPDFAttachment_GetName
func attachmentName(attachment, buffer, size uint32) uint32

//go:wasmimport pdfium FPDFAnnot_GetFlags
func annotationFlags(annotation uint32) int32

//go:wasmimport pdfium FPDFAnnot_SetFlags
func setAnnotationFlags(annotation uint32, flags int32) int32

//go:wasmimport pdfium FPDFAnnot_HasKey
func annotationHas(annotation, key uint32) int32

//go:wasmimport pdfium FPDFAnnot_GetStringValue
func annotationString(annotation, key, buffer, size uint32) uint32

//go:wasmimport pdfium FPDFAnnot_CountAttachmentPoints
func quadCount(annotation uint32) uint32

//go:wasmimport pdfium FPDFAnnot_GetAttachmentPoints
func quad(annotation, index, corners uint32) int32

//go:wasmimport pdfium FPDFAnnot_GetFormFieldType
func fieldType(form, annotation uint32) int32

//go:wasmimport pdfium FPDFAnnot_GetFormFieldFlags
func fieldFlags(form, annotation uint32) int32

//go:wasmimport pdfium FPDFAnnot_GetFormFieldName
func fieldName(form, annotation, buffer, size uint32) uint32

//go:wasmimport pdfium FPDFAnnot_GetFormFieldAlternateName
func fieldLabel(form, annotation, buffer, size uint32) uint32

//go:wasmimport pdfium FPDFAnnot_GetFormFieldValue
func fieldValue(form, annotation, buffer, size uint32) uint32

//go:wasmimport pdfium FPDFAnnot_GetOptionCount
func optionCount(form, annotation uint32) int32

//go:wasmimport pdfium FPDFAnnot_IsOptionSelected
func optionIsSelected(form, annotation uint32, index int32) int32

//go:wasmimport pdfium FPDFAnnot_GetOptionLabel
func optionLabel(form, annotation uint32, index int32, buffer, size uint32) uint32

//go:wasmimport pdfium FPDF_StructTree_GetForPage
func openTags(page uint32) uint32

//go:wasmimport pdfium FPDF_StructTree_Close
func closeTags(tree uint32)

//go:wasmimport pdfium FPDF_StructTree_CountChildren
func rootCount(tree uint32) int32

//go:wasmimport pdfium FPDF_StructTree_GetChildAtIndex
func rootTag(tree uint32, index int32) uint32

//go:wasmimport pdfium FPDF_StructElement_GetType
func tagType(tag, buffer, size uint32) uint32

//go:wasmimport pdfium FPDF_StructElement_GetAltText
func tagDescription(tag, buffer, size uint32) uint32

//go:wasmimport pdfium FPDF_StructElement_CountChildren
func childCount(tag uint32) int32

//go:wasmimport pdfium FPDF_StructElement_GetChildAtIndex
func childTag(tag uint32, index int32) uint32

//go:wasmimport pdfium FPDF_StructElement_GetChildMarkedContentID
func childContent(tag uint32, index int32) int32

//go:wasmimport pdfium FPDF_StructElement_GetAttributeCount
func attributesCount(tag uint32) int32

//go:wasmimport pdfium FPDF_StructElement_GetAttributeAtIndex
func tagAttributes(tag uint32, index int32) uint32

//go:wasmimport pdfium FPDF_StructElement_Attr_GetValue
func attribute(attributes, key uint32) uint32

//go:wasmimport pdfium FPDF_StructElement_Attr_GetNumberValue
func attributeNumber(attribute, number uint32) int32

//go:wasmimport pdfium FPDFPageObj_GetMarkedContentID
func objectContent(object uint32) int32

//go:wasmimport pdfium FPDFPageObj_CountMarks
func markCount(object uint32) int32

//go:wasmimport pdfium FPDFPageObj_GetMark
func objectMark(object uint32, index int32) uint32

//go:wasmimport pdfium FPDFPageObjMark_GetName
func markName(mark, buffer, size, length uint32) int32

//go:wasmimport pdfium free
func free(address uint32)

//go:wasmimport pdfium malloc
func malloc(size uint32) uint32

//go:wasmimport pdfium airlock_load
func load(address uint32) uint64

//go:wasmimport pdfium airlock_store
func store(address uint32, value uint64)
