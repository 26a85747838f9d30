package console

import (
	"net/http"
	"slices"
	"strings"

	"go.uber.org/zap"
)

// pickers are the parameters of a URL that single out a customer.
var pickers = []string{"q", "to", "from", "email", "order", "parcel", "prefix", "id", "contact"}

// logLookup records who was shown a customer's page. What they typed may be a number, so only its kind is logged.
func (c *console) logLookup(r *http.Request) {
	query := r.URL.Query()
	by := slices.DeleteFunc(slices.Clone(pickers), func(name string) bool { return query.Get(name) == "" })
	id := r.PathValue("id")
	// River UI's bar asks for a notice's standing every two seconds, and learns nothing personal.
	if len(by) == 0 && id == "" || strings.HasSuffix(r.Pattern, "/standing") {
		return
	}
	fields := []zap.Field{zap.String("user", userName(r)), zap.String("role", user(r)), zap.String("route", r.Pattern), zap.Strings("by", by)}
	if id != "" {
		fields = append(fields, zap.String("notice_id", id))
	}
	c.Log.Info("someone looked a customer up", fields...)
}
