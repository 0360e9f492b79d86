add_layer(api jobs PkgConfig::libmicrohttpd PkgConfig::libdeflate)
