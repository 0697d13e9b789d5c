target_link_options(test_base_pool PRIVATE LINKER:--wrap=pthread_create)
