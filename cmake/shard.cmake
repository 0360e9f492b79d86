pkg_check_modules(rocksdb REQUIRED IMPORTED_TARGET rocksdb)
add_layer(shard runtime PkgConfig::rocksdb PkgConfig::libpq PkgConfig::libssl)
