package templates

import (
	"cmp"

	"github.com/sendonce/sendonce/internal/names"
	"github.com/sendonce/sendonce/notice"
)

// For is the request that words a notice.
func For(n notice.Notice) Request {
	return Request{Brand: cmp.Or(n.Brand, names.Default), Name: n.Template, Locale: n.Locale, Data: string(n.Data)}
}
