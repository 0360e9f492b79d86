add_layer(placement PkgConfig::libxxhash)
