package main

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"time"

	"github.com/spf13/cobra"

	"github.com/sendonce/sendonce/config"
	"github.com/sendonce/sendonce/internal/lab/simulator"
	"github.com/sendonce/sendonce/internal/names"
)

func simulatorShopifyCommand(env []string) *cobra.Command {
	var f simulator.Fulfillment
	var url string
	var age time.Duration
	cmd := &cobra.Command{
		Use:   "shopify",
		Short: "Post one webhook to sendonce, as Shopify would",
		Long: `Post a fulfillment to a running sendonce, signed with its brand's key, and
print the answer. Post the same --id again to update it. The text is sent through
whatever gateway that sendonce uses.`,
		Example: `  sendonce simulator shopify --id 1
  sendonce simulator shopify --id 1 --age 1m --tracking-number 1Z999
  sendonce simulator shopify --id 1 --age 1h --shipment-status delivered
  sendonce simulator shopify --id 1 --age 1h --status cancelled`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			settings, err := config.Load(env, 0)
			if err != nil {
				return err
			}
			brand, _ := names.Read(path.Base(url))
			secret := settings.ShopifySecrets()[brand]
			if secret == "" {
				return cmp.Or(settings.FileError(), errors.New("--url must end in a brand that has a key: set SHOPIFY_WEBHOOK_SECRET, or that brand's shopify_secret"))
			}
			f.UpdatedAt = time.Now()
			f.CreatedAt = f.UpdatedAt.Add(-age)
			answer, err := f.Post(cmd.Context(), url, secret)
			if err == nil {
				_, err = fmt.Fprintln(cmd.OutOrStdout(), answer)
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&url, "url", "http://127.0.0.1:8080/shopify/default", "post to this `URL`")
	flags.Uint64Var(&f.ID, "id", 1, "the fulfillment's `number`")
	flags.DurationVar(&age, "age", 0, "post an update of a fulfillment that was created this long ago")
	flags.StringVar(&f.Order, "order", "#1042", "the order's `name`")
	flags.StringVar(&f.Status, "status", "success", "its `status`, such as pending or cancelled")
	flags.StringVar(&f.ShipmentStatus, "shipment-status", "", "the carrier's `status`, such as out_for_delivery")
	flags.StringVar(&f.Phone, "to", "+12025550142", "the phone `number` of the shipping address")
	flags.StringVar(&f.Country, "country", "US", "the country `code` of the shipping address")
	flags.StringVar(&f.FirstName, "first-name", "", "the customer's first `name`")
	flags.StringVar(&f.Email, "email", "", "the customer's `address`")
	flags.StringVar(&f.Carrier, "carrier", "", "the carrier's `name`")
	flags.StringVar(&f.TrackingNumber, "tracking-number", "", "the tracking `number`")
	flags.StringVar(&f.TrackingURL, "tracking-url", "", "the tracking `URL`")
	flags.BoolVar(&f.Pickup, "pickup", false, "give no shipping address, as for a pickup or a sale at the till")
	return cmd
}
