package markdown

// tag is the kind of a node. Elements that are handled alike still differ, so that end tags match.
type tag uint8

const (
	tagRoot tag = iota
	tagText
	tagStop // the end tag of an inline element that a block inside it outlives
	tagIgnored
	tagVoid
	tagA
	tagAddress
	tagAnnotation
	tagAnnotationXML
	tagArticle
	tagAside
	tagAudio
	tagB
	tagBase
	tagBlockquote
	tagBr
	tagButton
	tagCaption
	tagCenter
	tagCode
	tagDatalist
	tagDd
	tagDel
	tagDetails
	tagDialog
	tagDiv
	tagDl
	tagDt
	tagEm
	tagFieldset
	tagFigcaption
	tagFigure
	tagFooter
	tagForeignObject
	tagForm
	tagFrame
	tagH1
	tagH2
	tagH3
	tagH4
	tagH5
	tagH6
	tagHeader
	tagHr
	tagI
	tagIframe
	tagImg
	tagInput
	tagKbd
	tagLabel
	tagLegend
	tagLi
	tagMain
	tagMath
	tagMathJax
	tagMeta
	tagMfenced
	tagMfrac
	tagMroot
	tagMsqrt
	tagMsub
	tagMsubsup
	tagMsup
	tagMtable
	tagMtext
	tagMtr
	tagNav
	tagNoscript
	tagOl
	tagOption
	tagP
	tagPlaintext
	tagPre
	tagQ
	tagRp
	tagRt
	tagS
	tagScript
	tagSearch
	tagSection
	tagSelect
	tagSpan
	tagStrong
	tagStyle
	tagSummary
	tagSup
	tagSVG
	tagSVGText
	tagTable
	tagTbody
	tagTd
	tagTemplate
	tagTextarea
	tagTh
	tagThead
	tagTitle
	tagTr
	tagUl
	tagVideo
	tagXmp
	// tagOther is the first of the tags that a page's other element names are given.
	tagOther
)

type trait uint8

const (
	block   trait = 1 << iota
	void          // has no content and no end tag
	rawText       // its content is not markup
	unseen        // browsers do not show its content
	heading
	verbatim // its white space counts
	apart    // not a block, but its text is no part of the sentence around it
	spaced   // a box within a line, whose text is a word apart from its neighbours'
)

var traits = [256]trait{
	tagRoot: block, tagAddress: block, tagArticle: block, tagAside: block, tagBlockquote: block,
	tagCaption: block, tagCenter: block, tagDd: block, tagDetails: block, tagDialog: block, tagDiv: block,
	tagDl: block, tagDt: block, tagFieldset: block, tagFigcaption: block, tagFigure: block, tagFooter: block,
	tagForm: block, tagHeader: block, tagLegend: block, tagLi: block, tagMain: block, tagNav: block,
	tagOl: block, tagP: block, tagSearch: block, tagSection: block, tagSummary: block, tagTable: block,
	tagTbody: block, tagThead: block, tagTd: block, tagTh: block, tagTr: block, tagUl: block,

	tagH1: block | heading, tagH2: block | heading, tagH3: block | heading,
	tagH4: block | heading, tagH5: block | heading, tagH6: block | heading,

	tagPre: block | verbatim, tagXmp: block | verbatim | rawText, tagPlaintext: block | verbatim | rawText,
	tagTextarea: block | verbatim | rawText,

	tagVoid: void, tagBase: void, tagBr: void, tagImg: void, tagInput: void, tagMeta: void,
	tagHr: void | block, tagFrame: void | block,

	tagScript: rawText, tagStyle: rawText, tagTitle: rawText, tagIframe: rawText,

	tagTemplate: unseen, tagDatalist: unseen, tagRp: unseen, tagAnnotationXML: unseen,

	tagButton: spaced, tagLabel: spaced, tagOption: spaced, tagSelect: spaced | apart, tagSVGText: spaced,
	tagAudio: spaced | apart, tagVideo: spaced | apart,
	tagNoscript: spaced | apart, tagForeignObject: spaced,
}

func (t tag) is(want trait) bool { return traits[t]&want != 0 }

// knownTag maps a lower-case name to its tag, or to tagOther. A switch needs no initialisation.
func knownTag(name []byte) tag {
	switch string(name) {
	case "html", "head", "body", "frameset", "colgroup":
		return tagIgnored
	case "area", "col", "embed", "link", "param", "source", "track", "wbr":
		return tagVoid
	case "a":
		return tagA
	case "address":
		return tagAddress
	case "annotation":
		return tagAnnotation
	case "annotation-xml":
		return tagAnnotationXML
	case "article":
		return tagArticle
	case "aside":
		return tagAside
	case "audio":
		return tagAudio
	case "b":
		return tagB
	case "base":
		return tagBase
	case "blockquote":
		return tagBlockquote
	case "br":
		return tagBr
	case "button":
		return tagButton
	case "caption":
		return tagCaption
	case "center":
		return tagCenter
	case "code":
		return tagCode
	case "datalist":
		return tagDatalist
	case "dd":
		return tagDd
	case "del":
		return tagDel
	case "details":
		return tagDetails
	case "dialog":
		return tagDialog
	case "div":
		return tagDiv
	case "dl":
		return tagDl
	case "dt":
		return tagDt
	case "em":
		return tagEm
	case "fieldset":
		return tagFieldset
	case "figcaption":
		return tagFigcaption
	case "figure":
		return tagFigure
	case "footer":
		return tagFooter
	case "foreignobject":
		return tagForeignObject
	case "form":
		return tagForm
	case "frame":
		return tagFrame
	case "h1":
		return tagH1
	case "h2":
		return tagH2
	case "h3":
		return tagH3
	case "h4":
		return tagH4
	case "h5":
		return tagH5
	case "h6":
		return tagH6
	case "header":
		return tagHeader
	case "hr":
		return tagHr
	case "i":
		return tagI
	case "iframe":
		return tagIframe
	case "img":
		return tagImg
	case "input":
		return tagInput
	case "kbd", "samp", "tt":
		return tagKbd
	case "label":
		return tagLabel
	case "legend":
		return tagLegend
	case "li":
		return tagLi
	case "main":
		return tagMain
	case "math":
		return tagMath
	case "mjx-container":
		return tagMathJax
	case "meta":
		return tagMeta
	case "mfrac":
		return tagMfrac
	case "msqrt":
		return tagMsqrt
	case "msub", "munder":
		return tagMsub
	case "msubsup", "munderover":
		return tagMsubsup
	case "msup", "mover":
		return tagMsup
	case "mfenced":
		return tagMfenced
	case "mroot":
		return tagMroot
	case "mtable":
		return tagMtable
	case "mtext":
		return tagMtext
	case "mtr":
		return tagMtr
	case "nav":
		return tagNav
	case "noscript":
		return tagNoscript
	case "ol":
		return tagOl
	case "option":
		return tagOption
	case "p":
		return tagP
	case "plaintext":
		return tagPlaintext
	case "pre", "listing":
		return tagPre
	case "q":
		return tagQ
	case "rp":
		return tagRp
	case "rt":
		return tagRt
	case "s", "strike":
		return tagS
	case "script":
		return tagScript
	case "search":
		return tagSearch
	case "section":
		return tagSection
	case "select":
		return tagSelect
	case "span":
		return tagSpan
	case "strong":
		return tagStrong
	case "style", "noembed":
		return tagStyle
	case "summary":
		return tagSummary
	case "sup":
		return tagSup
	case "svg":
		return tagSVG
	case "text":
		return tagSVGText
	case "table":
		return tagTable
	case "tbody", "tfoot":
		return tagTbody
	case "thead":
		return tagThead
	case "td":
		return tagTd
	case "template":
		return tagTemplate
	case "textarea":
		return tagTextarea
	case "th":
		return tagTh
	case "title":
		return tagTitle
	case "tr":
		return tagTr
	case "ul", "menu", "dir":
		return tagUl
	case "video":
		return tagVideo
	case "xmp":
		return tagXmp
	}
	return tagOther
}
