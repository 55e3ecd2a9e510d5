libprogram_a_SOURCES += 
