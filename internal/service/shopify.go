package service

import "context"

func (s *Service) addShopify(context.Context) error { return nil }
