package templates

import (
	"github.com/sendonce/sendonce/notice"
)

// For is the request that words a notice.
func For(n notice.Notice) Request {
	return Request{Brand: n.Brand, Name: n.Template, Locale: n.Locale, Data: string(n.Data)}
}
